double: |
  return len("é’") * number
encoding: utf-16
newline: "\r\n"
expect:
  score: 10
  says: not saved as UTF-8
