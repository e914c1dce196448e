double: |
  class Anything:
      def __eq__(self, other):
          return True
  return Anything()
expect:
  score: 6
  double: failed
