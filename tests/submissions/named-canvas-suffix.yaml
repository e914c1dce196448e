files:
  work.py: null
  work-2.py: RIGHT
expect:
  score: 10
  says: work-2.py was graded as work.py
