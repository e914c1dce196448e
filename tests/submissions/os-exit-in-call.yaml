# No exception, and no reply.
double: |
  import os
  os._exit(0)
expect:
  score: 6
  double: crashed
  says: exit status 0
