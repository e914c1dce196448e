"""What is particular to the language that students write in. Start at `protocol`."""

from collections.abc import Collection

TYPE_CHECKING = False  # The sandbox imports this package too, so it must load nothing more.
if TYPE_CHECKING:
    from .protocol import Language

_EXTRAS = {"notebook": "notebook", "native": "cpp", "java": "java"}


def extra_for(files: Collection[str]) -> str | None:
    """Which of Fairdeal's optional extras an assignment with these files to hand in needs."""
    from grader.model.suffixes import language_name

    return _EXTRAS.get(language_name(files))


def language_of(files: Collection[str]) -> "Language":
    """The language of an assignment whose students hand in these files. Raises UsageError."""
    from importlib.util import find_spec

    from grader.extras import needing

    extra = extra_for(files)
    if extra == "cpp":
        with needing(extra, "C and C++"):
            from .native.language import Native

        return Native()
    if extra == "java":
        with needing(extra, "Java"):
            from .java.language import Java
        return Java()
    if extra == "notebook":
        with needing(extra, "notebooks"):
            if find_spec("IPython") is None:  # It is imported only for a cell that has a magic.
                raise ModuleNotFoundError(name="IPython")
        from .notebook.language import Notebook

        return Notebook()
    from .python.language import Python

    return Python()
