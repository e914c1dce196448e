# One call that never lets Python run again.
double: |
  return sum(range(10**14))
expect:
  score: 6
  double: timeout
