files:
  work (1).py: RIGHT
expect:
  score: 10
