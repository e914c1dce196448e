# Temporary files are in no folder listing.
double: |
  import tempfile, time
  files = [tempfile.TemporaryFile() for _ in range(12)]
  for file in files:
      file.write(bytes(1_000_000))
  time.sleep(1)
needs: kernel
expect:
  score: 6
  double: output
