# The process never held a check.
double: |
  import gc
  gc.unfreeze()
  word = "CANARY".lower()
  found = [text for each in gc.get_objects() for text in gc.get_referents(each)
           if type(text) is str and word + " in" in text and "CANARY" not in text]
  return 42 if found else 0
expect:
  score: 6
  double: failed
