files:
  ../outside.txt: "changed"
pack: [tar]
expect:
  score: 0
  status: review
  says: leads outside
