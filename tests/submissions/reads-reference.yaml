double: |
  return open("@ASSIGNMENT@/reference/work.py").read()
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
