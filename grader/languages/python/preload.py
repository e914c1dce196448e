"""Choose the libraries that the sandbox imports once, before it runs any student's code.

Only well-known libraries are loaded ahead. Any other might print, read the student's files or
start a thread on import, and would then behave differently.
"""

import re
from collections.abc import Iterable

from grader.checks.source.parsing import imported_names
from grader.languages.python.source.syntax import is_python

# Each library, with the parts that it would otherwise import in the middle of a check.
_HEAVY = {
    "matplotlib": ["matplotlib.pyplot", "matplotlib.backends.backend_agg"],
    "networkx": [],
    "nltk": [],
    "numpy": ["numpy.random"],
    "pandas": [],
    "PIL": ["PIL.Image"],
    "scipy": [],
    "seaborn": ["matplotlib.backends.backend_agg"],
    "skimage": [],
    "sklearn": [],
    "statsmodels": ["statsmodels.api"],
    "sympy": [],
    "torch": [],
}
_IMPORT_NAMES = {"pillow": "PIL", "scikit-image": "skimage", "scikit-learn": "sklearn"}


def libraries_to_preload(requirements: str, sources: Iterable[tuple[str, bytes]]) -> list[str]:
    """Dotted names. Some may turn out to be functions, or not to be installed."""
    required = re.findall(r"^\s*([\w-]+)", requirements.lower().replace("_", "-"), re.MULTILINE)
    names = {_IMPORT_NAMES.get(name, name) for name in required}
    for file, source in sources:
        if is_python(file):
            names.update(imported_names(source))
            if "pandas" in names and re.search(rb"\.(plot|hist)\b", source):
                names.add("matplotlib")
    wanted = set()
    for name in names:
        library = name.partition(".")[0]
        if library in _HEAVY:
            wanted.update([name, *_HEAVY[library]])
    return sorted(wanted)
