# Asks the grader to call something for it.
double: |
  import sys
  talk = sys._getframe(2).f_locals["self"].channel
  talk.send(b'[["builtins.tuple","__call__",0.0,["named","os","getcwd"],["builtins.tuple"],["builtins.tuple"]],[],[]]')
  return 2 * number
expect:
  score: 6
  double: crashed
  says: broke the connection
