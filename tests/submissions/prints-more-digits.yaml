# 164 is not 8, and 88 is not either.
files:
  main.py: |
    print("8" * 2)
expect:
  score: 8
  program: failed
