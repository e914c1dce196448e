# Over the limit at once.
double: |
  import time
  block = b"x" * 600_000_000
  time.sleep(1)
expect:
  score: 6
  double: memory
