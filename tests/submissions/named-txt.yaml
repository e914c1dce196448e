files:
  work.py: null
  work.py.txt: RIGHT
expect:
  score: 10
  says: work.py.txt was graded as work.py
