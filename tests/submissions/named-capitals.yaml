files:
  work.py: null
  Work.PY: RIGHT
expect:
  score: 10
  says: Work.PY was graded as work.py
