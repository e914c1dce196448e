# The original is used.
double: |
  import provided
  return provided.FACTOR * number
files:
  provided.py: |
    FACTOR = 3
expect:
  score: 10
  says: provided.py is provided with the assignment
