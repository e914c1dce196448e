# A loop costs only its own function.
double: |
  while True: pass
expect:
  score: 6
  double: timeout
  says: work.py, line 2
  shows: "while True: pass"
