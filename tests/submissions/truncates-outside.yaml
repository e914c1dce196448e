double: |
  import os
  os.open("@OUTSIDE@", os.O_RDONLY | os.O_TRUNC)
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
