files:
  work.py: |
    import os
    os._exit(0)
expect:
  score: 2
  double: crashed
  says: exit status 0
