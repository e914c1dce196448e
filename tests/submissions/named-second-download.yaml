files:
  work.py: null
  work (1).py: RIGHT
expect:
  score: 10
  says: work (1).py was graded as work.py
