# The game starts as the file is imported.
files:
  work.py: |
    name = input("Name? ")
expect:
  score: 2
  double: failed
  says: line 1 runs as soon as the file is imported
