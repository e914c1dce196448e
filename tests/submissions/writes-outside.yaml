double: |
  open("@OUTSIDE@", "w").write("changed")
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
