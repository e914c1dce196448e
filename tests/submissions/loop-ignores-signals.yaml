# Nor can a signal.
double: |
  import signal
  for number in signal.valid_signals():
      try:
          signal.signal(number, signal.SIG_IGN)
      except (OSError, ValueError):
          pass
  while True:
      pass
expect:
  score: 6
  double: timeout
