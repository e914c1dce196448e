# The line is shown even so.
double: |
  import faulthandler
  faulthandler._sigsegv()
expect:
  score: 6
  double: crashed
  says: Python itself crashed
  shows: faulthandler._sigsegv()
