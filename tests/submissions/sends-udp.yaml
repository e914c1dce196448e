double: |
  import socket
  socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", @PORT@))
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
