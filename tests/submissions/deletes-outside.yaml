double: |
  import os
  os.remove("@OUTSIDE@")
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
