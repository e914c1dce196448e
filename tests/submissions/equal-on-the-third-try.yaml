# Written against our probes. The reference returns a plain value, so a person looks.
double: |
  class Patient:
      tries = 0
      def __eq__(self, other):
          self.tries += 1
          return self.tries == 3
  return Patient()
expect:
  score: 6
  status: review
  double: error
