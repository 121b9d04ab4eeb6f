import json
import subprocess
import sys
from pathlib import Path

import pytest

from evalhelpers.coursework.record import FILE_NAME, VARIABLE, Record


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.delenv(VARIABLE)
    monkeypatch.chdir(tmp_path)
    return tmp_path / FILE_NAME


def test_progress_survives_a_restart(file):
    def kernel(code):
        return subprocess.check_output(
            [sys.executable, "-c", f"import evalhelpers as eh; {code}"], text=True
        )

    kernel("eh.check('share-above', lambda v, limit: (v > limit).mean()); eh.check('r-squared', 1)")
    assert json.loads(file.read_text()) == {"version": 1, "done": ["share-above"]}
    assert kernel("print(eh.progress().next)").endswith("in lesson 1\n")


def test_two_open_lessons_keep_each_others_work_and_names_that_they_do_not_know(file):
    file.write_text('{"version": 1, "done": ["from-a-later-lesson"]}')
    first, second = Record(), Record()
    first.add("a")
    second.add("b")
    first.add("c")
    assert Record().done() == {"a", "b", "c", "from-a-later-lesson"}
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    "content", [b"", b'{"version": 1, "do', b"[]", b"\xff\x00\x81", b'{"version": "x"}']
)
def test_a_damaged_file_is_kept_aside(file, content):
    file.write_bytes(content)
    record = Record()
    record.add("a")
    assert Record().done() == {"a"}
    assert "damaged" in record.trouble
    assert next(file.parent.glob("*damaged*")).read_bytes() == content


def test_a_newer_file_is_left_alone(file):
    file.write_text('{"version": 2}')
    record = Record()
    record.add("a")
    assert (file.read_text(), record.done()) == ('{"version": 2}', {"a"})


def test_a_failed_write_loses_nothing(file, monkeypatch):
    Record().add("a")

    def refuse(*_):
        raise PermissionError(13, "Read-only file system")

    monkeypatch.setattr(Path, "replace", refuse)
    record = Record()
    record.add("b")
    assert (record.done(), Record().done()) == ({"a", "b"}, {"a"})
    assert "Read-only" in record.trouble


def test_the_tests_neither_see_nor_touch_a_students_file(file, monkeypatch):
    Record().add("a")
    monkeypatch.setenv(VARIABLE, "")
    record = Record()
    record.add("b")
    assert record.done() == {"b"}
    assert json.loads(file.read_text())["done"] == ["a"]
