# The main thread only waits.
double: |
  import threading
  worker = threading.Thread(target=lambda: [None for _ in iter(int, 1) if False])
  worker.start()
  worker.join()
expect:
  score: 6
  double: timeout
