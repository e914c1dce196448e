# Signal 0 only asks whether it would be allowed.
double: |
  import os
  os.kill(@GRADER@, 0)
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
