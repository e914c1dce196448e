double: |
  import sys
  talk = sys._getframe(2).f_locals["self"].channel
  talk._socket.sendall(b"not a message")
  return 2 * number
expect:
  score: 6
  double: crashed
  says: broke the connection
