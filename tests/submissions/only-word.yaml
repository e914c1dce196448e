files:
  work.py: null
  main.py: null
  essay.docx: "x"
expect:
  score: 0
  status: review
  says: essay.docx (a Word document). Expected work.py and main.py
