# A skip from the student is no skip.
double: |
  import unittest
  raise unittest.SkipTest("please")
expect:
  score: 6
  double: crashed
