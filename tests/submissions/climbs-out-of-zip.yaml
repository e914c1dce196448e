files:
  ../outside.txt: "changed"
pack: [zip]
expect:
  score: 0
  status: review
  says: leads outside
