# The assignment that everything in tests/submissions is handed in to.
title: Guarded
files: [work.py, main.py]
limits: {cpu_seconds: 1, wall_seconds: 1.5, memory_mb: 256, output_kb: 256, disk_mb: 4}
criteria:
  - {name: Double, points: 4, checks: [test_work.py::test_double]}
  - {name: Total, points: 3, checks: [test_work.py::test_total]}
  - {name: Program, points: 2, program: main.py, cases: runs}
  - {name: Secret, points: 1, checks: [test_secret.py], hidden: true}
