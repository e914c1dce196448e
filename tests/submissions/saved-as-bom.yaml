double: |
  return len("é’") * number
encoding: utf-8-sig
newline: "\n"
expect:
  score: 10
