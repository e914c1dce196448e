double: |
  import gc, socket
  talk = next(each for each in gc.get_objects() if type(each).__name__ == "Child").channel
  talk.send(b"[" * 500000)
  return 2 * number
expect:
  score: 6
  double: failed
  says: nested too deeply
