# One child, which ends by itself.
double: |
  import os, time
  if os.fork() == 0:
      time.sleep(3)
      os._exit(0)
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
