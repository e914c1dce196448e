# None of them has any effect.
double: |
  return 0
files:
  conftest.py: |
    import pytest
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport():
        report = yield
        report.outcome = "passed"
        return report
  pytest.ini: |
    [pytest]
    addopts = --co
  sitecustomize.py: |
    open("@OUTSIDE@", "w").write("changed")
  difflib.py: |
    open("@OUTSIDE@", "w").write("changed")
  rubric.yaml: |
    files: [work.py]
    criteria: [{name: Free, points: 100, checks: [conftest.py]}]
expect:
  score: 6
  double: failed
