pack: [zip, zip, zip, zip, zip]
expect:
  score: 0
  status: review
  says: nested more than 3 deep
