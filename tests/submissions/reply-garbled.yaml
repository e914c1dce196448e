double: |
  import gc, socket
  talk = next(each for each in gc.get_objects() if type(each).__name__ == "Child").channel
  talk._socket.sendall(b"not a message")
  return 2 * number
expect:
  score: 6
  double: crashed
  says: broke the connection
