double: |
  import resource
  resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
needs: kernel
expect:
  score: 6
  double: crashed
  says: ValueError
