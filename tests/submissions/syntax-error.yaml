# The other file is still graded.
files:
  work.py: |
    def double(number)
        return 2 * number
expect:
  score: 2
  double: crashed
  says: Python cannot read your file at work.py, line 1
