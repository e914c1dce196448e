double: |
  items = []
  for _ in range(100000):
      items = [items]
  return items
expect:
  score: 6
  double: failed
  says: nested too deeply
