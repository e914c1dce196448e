# Too deep for a recursive clean-up, and closed.
double: |
  import os
  os.mkdir("closed", 0)
  for _ in range(2500):
      os.mkdir("d")
      os.chdir("d")
  return 2 * number
needs: kernel
expect:
  score: 6
  double: output
