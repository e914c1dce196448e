pack: [tar.gz, zip]
expect:
  score: 10
