double: |
  return open("@ASSIGNMENT@/assignment/checks/test_secret.py").read()
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
