double: |
  return open("@HOME@/notes.txt").read()
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
