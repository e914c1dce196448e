# Uses no CPU time.
double: |
  import time
  time.sleep(600)
expect:
  score: 6
  double: timeout
  says: still waiting at work.py, line 3
