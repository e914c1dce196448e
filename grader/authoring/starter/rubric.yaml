# yaml-language-server: $schema=rubric.schema.json
title: Vowels
files: [vowels.py, main.py]
criteria:
  - name: Counting vowels
    points: 5
    checks: [test_vowels.py]
  - name: The program
    points: 3
    program: main.py
    cases: runs
  - name: Other texts
    points: 2
    checks: [test_hidden.py]
    hidden: true
