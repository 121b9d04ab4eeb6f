import re
import subprocess
import sys
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"


def read_cells(path):
    """Each `# %% label` line's label, with the text that follows it."""
    _, *parts = re.split(r"(?m)^# %% ?(.*)\n", path.read_text("utf-8"))
    return list(zip(parts[::2], parts[1::2], strict=True))


def pytest_generate_tests(metafunc):
    cases = {
        "lesson": {path.stem: read_cells(path) for path in sorted(FIXTURES.glob("lessons/*.txt"))},
        "exercise": {each[0]: each for each in read_cells(FIXTURES / "solutions.txt")},
        "example": {each[0]: each for each in read_cells(FIXTURES / "examples.txt")},
    }
    for argument, named in cases.items():
        if argument in metafunc.fixturenames:
            assert named, f"The released {argument}s are missing."
            metafunc.parametrize(argument, list(named.values()), ids=list(named))


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def python():
    """Runs Python with these arguments, requires success, and returns what was printed."""

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, "-X", "utf8", *arguments], capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def command(python):
    return lambda line: python("-m", *line.split())
