# Text stays text, in a page and in a terminal.
double: |
  raise ValueError("<script>alert(1)</script>\x1b[2J\n::error::x ##[error]")
expect:
  score: 6
  double: crashed
  shows: "&lt;script&gt;"
