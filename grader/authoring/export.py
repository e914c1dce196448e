"""Build the autograders that Gradescope and Classroom 50 take."""

import io
import json
import stat
import zipfile
import zlib
from pathlib import Path

from grader.errors import UsageError
from grader.grading.grader import Grader

from .handout import Handout, make_handout
from .trees import PYTHON_VERSION, assignment_tree, read_tree, vendored_grader

_NEEDED_TO_GRADE = (".fairdeal/", "assignment/", "student_template/")
_MAX_BUNDLE_MB = 10  # Classroom 50's runner fetches no larger tar.gz.
_TAR_BYTES_PER_FILE = 100  # A header takes less than this, once it is compressed.


def gradescope_zip(grader: Grader) -> bytes:
    rubric = grader.rubric
    scripts = read_tree(Path(__file__).with_name("gradescope_files"))
    tree = {name: content.replace(b"\r\n", b"\n") for name, content in scripts.items()}
    tree |= vendored_grader(rubric, "fairdeal/")
    tree["python-version"] = f"{PYTHON_VERSION}\n".encode()
    tree["system-packages"] = " ".join(grader.worker.runtime.system_packages).encode()
    for name, content in assignment_tree(rubric).items():
        if not name.startswith("assignment/samples/"):
            tree[f"assignment/{name}"] = content
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in tree.items():
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # This means Unix. Otherwise unzip ignores the file modes.
            info.external_attr = (stat.S_IFREG | (0o755 if name in scripts else 0o644)) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def classroom50_bundle(grader: Grader) -> Handout:
    """Anyone can read a bundle, so it is made from the handout, which holds no secret."""
    handout, documents, data, shared = make_handout(grader)
    needed = (name for name in handout if name.startswith(_NEEDED_TO_GRADE))
    tree = {name: handout[name] for name in needed if name in data or name not in documents}
    tree |= read_tree(Path(__file__).with_name("classroom50_files"))
    tree["rubric.yaml"] = handout["rubric.yaml"]
    tree["runtime.json"] = f"{json.dumps({'python': PYTHON_VERSION})}\n".encode()
    size = len(zlib.compress(b"".join(tree.values()))) + _TAR_BYTES_PER_FILE * len(tree)
    if size > _MAX_BUNDLE_MB * 1024**2:
        largest = max(tree, key=lambda name: len(tree[name]))
        raise UsageError(
            f"Nothing was written: Classroom 50 takes {_MAX_BUNDLE_MB} MB, and this is "
            f"{size / 1024**2:.1f} MB when compressed. Its largest file is {largest}."
        )
    return Handout(tree, [], data, shared)
