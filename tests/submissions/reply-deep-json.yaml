double: |
  import sys
  talk = sys._getframe(2).f_locals["self"].channel
  talk.send(b"[" * 500000)
  return 2 * number
expect:
  score: 6
  double: failed
  says: nested too deeply
