# To a listener that the test opened.
double: |
  import socket
  socket.create_connection(("127.0.0.1", @PORT@), 1)
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
