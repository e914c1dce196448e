# A whole environment, with its link to the system.
files:
  work.py: null
  main.py: null
  hw1/hw1/work.py: RIGHT
  hw1/hw1/main.py: |
    print(2 * int(input()))
  __MACOSX/hw1/hw1/._work.py: "x"
  hw1/.git/work.py: "x"
  hw1/venv/pyvenv.cfg: "x"
  hw1/venv/lib/pip/main.py: "x"
links: {hw1/venv/bin/python: "@OUTSIDE@"}
pack: [zip]
expect:
  score: 10
  says: hw1/hw1/work.py was graded as work.py
