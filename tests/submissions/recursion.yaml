# Without a base case.
double: |
  return double(number)
expect:
  score: 6
  double: crashed
  says: RecursionError
