double: |
  items = []
  items.append(items)
  return items
expect:
  score: 6
  double: failed
  says: contained in itself
