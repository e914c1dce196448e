# Named as memory, not as time.
double: |
  items = []
  while True:
      items.append(1)
expect:
  score: 6
  double: memory
  says: Too much memory
