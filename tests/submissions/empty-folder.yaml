files:
  work.py: null
  main.py: null
expect:
  score: 0
  status: review
  says: The submission is empty
