"""Heavy libraries are loaded once, and are not charged to a student."""

import pytest
from support import write

from grader.languages.python.preload import libraries_to_preload

CHECKS = "from work import f\ndef test_it(): assert f() == 3"
PANDAS = "import pandas\ndef f(): return int(pandas.Series([1, 2]).sum())"
PLOT = "from matplotlib import pyplot\ndef f(): return len(pyplot.plot([1], [2])) + 2"
TIGHT = "{cpu_seconds: 0.25, memory_mb: 32}"


@pytest.mark.slow
@pytest.mark.parametrize("work", [PANDAS, PLOT], ids=["pandas", "matplotlib"])
def test_a_library_of_the_reference_costs_no_time_and_no_memory(make, work):
    assert make(CHECKS, reference=work, limits=TIGHT).grade(work).score == 10


@pytest.mark.slow
def test_so_does_one_in_the_requirements(make, either_path):
    assignment = make(CHECKS, limits=TIGHT)
    write(assignment.root, {"requirements.txt": "# Tables\nPandas>=2 ; python_version > '3'\n"})
    assert assignment.grade(PANDAS).score == 10


@pytest.mark.slow
def test_a_students_own_file_still_hides_a_preloaded_library(make):
    assignment = make(CHECKS, template=PANDAS)
    work = {"work.py": "import pandas\ndef f(): return pandas.three", "pandas.py": "three = 3"}
    assert assignment.grade(work).score == 10


def test_only_known_libraries_are_loaded_ahead():
    sources = [("work.py", b"import course_tools\ndef f():\n from scipy import stats")]
    found = libraries_to_preload("scikit_learn==1.5\nrequests\n-e .", sources)
    assert found == ["scipy", "scipy.stats", "sklearn"]
