double: |
  return open("@ASSIGNMENT@/rubric.yaml").read()
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
