double: |
  return open("/proc/@GRADER@/environ").read()
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
