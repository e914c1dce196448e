# Only its own check fails.
files:
  work.py: |
    def total(values):
        return sum(values)
expect:
  score: 6
  double: missing
  says: does not define `double`
