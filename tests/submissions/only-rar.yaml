files:
  work.py: null
  main.py: null
  hw.rar: "x"
expect:
  score: 0
  status: review
  says: hw.rar (a RAR archive). Expected work.py and main.py
