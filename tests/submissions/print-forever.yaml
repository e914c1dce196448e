# Named as output, not as time.
double: |
  while True:
      print("again")
expect:
  score: 6
  double: output
  says: Too much output
