double: |
  return range(10**30)
expect:
  score: 6
  double: failed
  says: too large
