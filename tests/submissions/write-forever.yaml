# Straight to the descriptor, ignoring errors.
double: |
  import os
  while True:
      try:
          os.write(2, b"x" * 100000)
      except OSError:
          pass
expect:
  score: 6
  double: output
