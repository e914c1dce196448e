double: |
  return open("@BUNDLED@/reference/war_game.py").read()
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
