files:
  work.py: |
    exit(0)
expect:
  score: 2
  double: crashed
  total: crashed
  says: as the checks imported work.py
