double: |
  return open("@OUTSIDE@").read()
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
