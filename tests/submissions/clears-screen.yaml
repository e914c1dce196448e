# A habit of beginners. Nothing runs, and nothing fails.
double: |
  import os
  os.system("")
  return 2 * number
expect:
  score: 10
