# TextEdit saves this by default.
files:
  work.py: |
    {\rtf1 def double}
expect:
  score: 2
  status: review
  says: is a rich-text document
