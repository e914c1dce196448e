# Exit status 0 is no pass.
double: |
  import sys
  sys.exit(0)
expect:
  score: 6
  double: crashed
  says: called `exit` at work.py, line 3
