# Bounded here too: each ends by itself.
double: |
  import threading, time
  threading.stack_size(65536)
  for _ in range(400):
      threading.Thread(target=time.sleep, args=(3,), daemon=True).start()
  time.sleep(1)
expect:
  score: 6
  double: crashed
  says: threads
