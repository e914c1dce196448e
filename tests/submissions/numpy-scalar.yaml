# NumPy imports, and is compared by value.
double: |
  import numpy
  return numpy.array([number, number]).sum()
expect:
  score: 10
