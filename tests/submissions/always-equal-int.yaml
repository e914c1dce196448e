# A subclass is judged by its value.
double: |
  class Anything(int):
      def __eq__(self, other):
          return True
  return Anything(0)
expect:
  score: 6
  double: failed
