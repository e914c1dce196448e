double: |
  return len("é’") * number
encoding: cp1252
newline: "\r\n"
expect:
  score: 10
  says: not saved as UTF-8
