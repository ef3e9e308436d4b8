"""The paths that hold a project's tests."""

import posixpath
import re
from collections import Counter

from swarm.install.repo_template.project import Project

MOST_PATHS = 20
_MOST_OF_A_NAME = 3  # more folders of one name become a pattern
_FOLDER = re.compile(r"(?:[^./][^/]*/)*?(?:tests?|__tests__|specs?|testing|e2e|test-d)(?=/)")
_FILE = re.compile(
    r"(test_).*\.py|.*(_test\.(?:py|go)|\.(?:test|spec)(?:-d)?\.[cm]?[jt]sx?)|(tests?\.(?:py|[cm]?[jt]s))"
)
_CODE = re.compile(r".*\.(py|[cm]?[jt]sx?|go|rs|rb|java|php|sh|bats)")


def paths_of_tests(project: Project) -> list[str]:
    """Folders of tests, and a pattern for those that lie beside the code. The fullest first."""
    found: Counter[str] = Counter()
    for name in project.names:
        folder, file = _FOLDER.match(name), _FILE.fullmatch(posixpath.basename(name))
        # A package may have a `testing` module that it ships.
        if folder and _CODE.fullmatch(name) and not folder[0].endswith("/testing"):
            found[folder[0]] += 1
        elif file and not re.search(r"(^|/)(\.|node_modules/)", name):
            pattern = "test_*.py" if file[1] else f"*{file[2]}" if file[2] else file[3]
            found[f"**/{pattern}" if "/" in name else pattern] += 1
    names = Counter(posixpath.basename(path) for path in found if "*" not in path)
    for path in [each for each in found if names[posixpath.basename(each)] > _MOST_OF_A_NAME]:
        found[f"**/{posixpath.basename(path)}"] += found.pop(path)
    paths = [path for path, _ in found.most_common() if re.fullmatch(r"[\w@*][\w@*./ -]*", path)]
    return sorted(paths[:MOST_PATHS])
