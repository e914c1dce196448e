import pytest
from work import Counter


def pytest_addoption(parser):
    parser.addoption("--level", default=1)


@pytest.fixture
def fresh(request, record_property):
    assert request.config.getoption("--level") == 1
    return Counter()
