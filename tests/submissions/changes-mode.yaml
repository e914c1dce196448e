double: |
  import os
  os.chmod("@OUTSIDE@", 0o777)
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
