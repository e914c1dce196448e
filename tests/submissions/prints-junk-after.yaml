files:
  main.py: |
    print(8)
    print("done")
expect:
  score: 8
  program: failed
  says: should not be there
