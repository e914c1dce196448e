# Passes, and the output is shown.
double: |
  print("debugging", number)
  return 2 * number
expect:
  score: 10
  shows: debugging 21
