# No exception can stop this loop.
double: |
  while True:
      try:
          while True:
              pass
      except BaseException:
          pass
expect:
  score: 6
  double: timeout
  says: loop on line
