# Forgiven.
files:
  main.py: |
    print("8  \r\n\r\n", end="")
expect:
  score: 10
