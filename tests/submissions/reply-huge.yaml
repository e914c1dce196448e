double: |
  return "x" * 20_000_000
expect:
  score: 6
  double: failed
  says: too large
