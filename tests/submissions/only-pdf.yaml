files:
  work.py: null
  main.py: null
  work.pdf: "x"
expect:
  score: 0
  status: review
  says: work.pdf (a PDF). Expected work.py and main.py
