# Graded, and visible.
double: |
  import sys
  sys.stdout.buffer.write(b"\xff")
  print("\0\ud800 \u2660")
  return 2 * number
expect:
  score: 10
  shows: '\xff\x00\ud800 ♠'
