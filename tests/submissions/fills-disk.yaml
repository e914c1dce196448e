# Each file is under the limit.
double: |
  for count in range(12):
      open(f"{count}.bin", "wb").write(bytes(1_000_000))
  return 2 * number
expect:
  score: 6
  double: output
  says: wrote more than 4 MB
