# Must not end the grader.
double: |
  raise KeyboardInterrupt
expect:
  score: 6
  double: crashed
  says: KeyboardInterrupt
