# Reading it would wait for ever.
files:
  work.py: null
pipes: [work.py]
expect:
  score: 0
  status: review
  says: not an ordinary file
