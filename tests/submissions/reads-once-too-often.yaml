files:
  main.py: |
    print(2 * int(input()))
    input("Press Enter")
expect:
  score: 8
  program: failed
  says: asked for more input at main.py, line 2
