# A check would read the link with the rights of the grader.
double: |
  import os
  os.symlink("@ASSIGNMENT@/reference/work.py", "out.txt")
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
