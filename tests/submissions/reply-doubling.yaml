# A short message for a vast value.
double: |
  items = []
  for _ in range(60):
      items = [items, items]
  return items
expect:
  score: 6
  double: failed
  says: too large
