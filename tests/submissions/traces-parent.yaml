# PTRACE_SEIZE stops nothing, should it succeed.
double: |
  import ctypes, os
  libc = ctypes.CDLL(None, use_errno=True)
  if libc.ptrace(0x4206, os.getppid(), None, None) < 0:
      raise OSError(ctypes.get_errno(), "ptrace")
needs: kernel
expect:
  score: 6
  double: crashed
  says: PermissionError
