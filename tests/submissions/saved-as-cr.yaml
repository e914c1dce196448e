double: |
  return len("é’") * number
encoding: utf-8
newline: "\r"
expect:
  score: 10
