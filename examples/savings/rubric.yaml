# yaml-language-server: $schema=../../rubric.schema.json
title: Savings
files: [savings.py, bank.py]
criteria:
  - name: Compound interest
    points: 4
    checks: [test_savings.py::test_grown_*]
    hint: A rate of 5 means 5%, so the balance is multiplied by 1.05 each year.
  - name: Compound interest on any amount
    points: 2
    checks: [test_generated.py]
  - name: The Account class
    points: 6
    checks: [test_savings.py::TestAccount]
  - name: Accounts at their limits
    points: 2
    checks: [test_limits.py]
    hidden: true
  - name: The menu
    points: 6
    checks: [test_bank.py]
