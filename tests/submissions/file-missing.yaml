# Never filled in from the template.
files:
  main.py: null
expect:
  score: 8
  program: missing
  says: main.py was not handed in
