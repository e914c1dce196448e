name: Tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --constraint constraints.txt --editable ".[test]"
      - name: The guards, under Seatbelt
        if: runner.os == 'macOS'
        env:
          FAIRDEAL_REQUIRE_TOOLS: "1"
        run: python -m pytest tests/sandbox/test_seatbelt.py -k guard
      - run: python -m pytest -n auto
      - if: runner.os == 'Linux'
        run: make lint
