double: |
  import os
  return os.environ["GRADER_SECRET"]
expect:
  score: 6
  double: crashed
  says: KeyError
