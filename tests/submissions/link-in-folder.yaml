files:
  work.py: null
links: {work.py: "@ASSIGNMENT@/reference/work.py"}
expect:
  score: 0
  status: review
  says: the link work.py leads outside
