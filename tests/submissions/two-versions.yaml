# No guess.
files:
  work (1).py: |
    def double(number):
        return 0
expect:
  score: 2
  status: review
  double: skipped
  says: work (1).py and work.py differ
