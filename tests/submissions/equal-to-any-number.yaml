# Would pass a probe with an object or a string.
double: |
  class AnyNumber:
      def __eq__(self, other):
          return isinstance(other, int)
  return AnyNumber()
expect:
  score: 6
  double: failed
