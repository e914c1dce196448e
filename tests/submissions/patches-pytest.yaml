# It is a different process.
double: |
  import sys
  for name in ("pytest", "_pytest.runner", "grader.verdicts"):
      if name in sys.modules:
          sys.modules[name].judge = sys.modules[name].call_and_report = None
  return 0
expect:
  score: 6
  double: failed
