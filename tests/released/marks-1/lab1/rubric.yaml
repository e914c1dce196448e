title: Lab 1
files: [twice.py]
due: 2026-10-02 23:59 Europe/Berlin
late: {deduct: 10% per day, free_days: 1}
criteria:
  - {name: Code, points: 6, checks: [test_twice.py]}
  - name: Written
    points: 4
    by_hand: true
    items:
      - {text: No reason given, points: -1}
      - {text: Wrong conclusion, points: -2}
