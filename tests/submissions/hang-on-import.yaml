# Costs one timeout; the program is still graded.
files:
  work.py: |
    while True: pass
expect:
  score: 2
  double: timeout
  total: timeout
  says: __main__
