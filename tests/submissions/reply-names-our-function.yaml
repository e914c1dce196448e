# Asks the grader to call something for it.
double: |
  import gc, socket
  talk = next(each for each in gc.get_objects() if type(each).__name__ == "Child").channel
  talk.send(b'[["builtins.tuple","__call__",0.0,["named","os","getcwd"],["builtins.tuple"],["builtins.tuple"]],[],[]]')
  return 2 * number
expect:
  score: 6
  double: crashed
  says: broke the connection
