"""The class's one notebook, as a student meets it."""

import base64
import json
import re
import subprocess
import sys
import zlib
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from evalhelpers.errors import InputError

ROSTER = "id,name,email\ns7001234,Zoë Ngata,zng@example.org\ns7005678,Al Royston,al@example.org\n"


@pytest.fixture
def posted(course):
    Path("roster.csv").write_text(ROSTER, "utf-8")
    course.run("assign roster.csv --week 1")
    return course.root / "handouts/week1.ipynb"


def opened(path, id_):
    names = {"student_id": id_}
    exec(nbformat.read(path, as_version=4).cells[2].source, names)
    return names


def papers(course):
    stored = (json.loads(path.read_bytes()) for path in course.root.glob("*/papers/*/*.json"))
    return {paper["student"]: paper for paper in stored}


def test_one_file_shows_no_name_id_or_answer(course, posted):
    assert list(posted.parent.iterdir()) == [posted]
    nbformat.validate(notebook := nbformat.read(posted, as_version=4))
    assert {cell.cell_type for cell in notebook.cells} == {"markdown", "code"}  # Colab has no raw.
    packed = notebook.cells[2].source.split('"""')[1]
    everything = posted.read_text("utf-8") + zlib.decompress(base64.b64decode(packed)).decode()
    secret = json.loads(course.read("instructor/course.json"))["secret"]
    hidden = ["s7001234", "s7005678", "Ngata", "Royston", "example.org", "nbgrader", "1 point:"]
    codes = [paper["code"] for paper in papers(course).values()]
    assert not [each for each in [*hidden, secret, *codes, "it overfits"] if each in everything]


def test_any_of_a_students_ids_opens_their_own_data(course, posted):
    for typed, id_ in {"s7001234": "s7001234", " AL@example.org": "s7005678"}.items():
        assert opened(posted, typed)["rent"].tolist() == papers(course)[id_]["data"]["rent"]
    for typed in ("", "s7009999", 7001234):
        with pytest.raises(InputError, match="Nobody in this class"):
            opened(posted, typed)


def test_a_late_student_is_added_and_nobodys_data_change(course, posted, capsys):
    before = opened(posted, "s7001234")["rent"]
    capsys.readouterr()
    course.run("assign roster.csv --week 1")
    assert "unchanged" in capsys.readouterr().out
    Path("late.csv").write_text("id,name\n009,Late\n")
    course.run("assign late.csv --week 1")
    assert f"Post {posted}" in capsys.readouterr().out
    assert np.array_equal(opened(posted, "s7001234")["rent"], before)
    assert not np.array_equal(opened(posted, "009")["rent"], before)


def test_a_check_speaks_of_the_form_and_not_of_the_answer(posted):
    names = opened(posted, "s7001234")
    for source, said in {
        "two_costs = ...": "Not answered yet.",
        "fair_test = '...'": "Not answered yet.",
        "def rows_needed(error, margin): return ...": "Not answered yet.",
        "two_costs = (1.234, 5.678)": "is accepted. It is read as `{J_train: 1.234, J_test: 5.678}",
        "two_costs = {'test': 2.25, 'train': 1.25}": "`{J_train: 1.25, J_test: 2.25}`",
        "two_costs = [120, 100]": "must be exact",
        "two_costs = {'x': 1, 'y': 2}": "not be accepted. Its names do not say",
        "two_costs = 3.5": "not be accepted. That is one number",
        "two_costs = ['low', 'high']": "not be accepted",
        "fair_test = 'Option D'": "is accepted. It is read as `d`",
        "fair_test = 'e'": "not be accepted",
        "def rows_needed(error, margin): print(1)": "Is a `return` missing?",
        "def rows_needed(error, margin): return 5": "fails the example. With",
        "def rows_needed(error, margin): return 712": "is accepted",
        "def held_out_scores(X, y, seed): return [eh.mae(y, y)] * 3": "It calls `eh`",
        "def held_out_scores(X, y, seed): return [1, 2, 3]": "does not call scikit-learn",
        "reply_to_the_manager = 'It will not hold.'": "It has 4 words",
    }.items():
        exec(source, names)
        assert said in repr(names["handout"].check(re.match(r"(def )?(\w+)", source)[2]))


def test_the_blank_notebook_runs_in_a_kernel_and_calls_nothing_a_success(posted):
    notebook = nbformat.read(posted, as_version=4)
    notebook.cells[1].source = 'student_id = "s7001234"'
    NotebookClient(notebook, timeout=120).execute()
    shown = {cell.id: cell.outputs[0].data for cell in notebook.cells if cell.get("outputs")}
    checks = [data["text/plain"] for name, data in shown.items() if name.startswith("check")]
    assert [each.startswith("Not answered yet") for each in checks] == [True] * 8
    assert re.match("Your data are ready.* for s7001234", shown["setup"]["text/plain"])
    assert "λ = " in shown["yours-3"]["text/markdown"]


def test_where_the_package_is_missing_it_is_installed_or_asked_for(course, posted, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name != "evalhelpers")
    with pytest.raises(RuntimeError, match="Install evalhelpers"):
        opened(posted, "s7001234")
    course.run("assign roster.csv --week 1 --install ./it's.whl")
    calls = []
    monkeypatch.setattr(subprocess, "check_call", calls.append)
    opened(posted, "s7001234")
    assert calls == [[sys.executable, "-m", "pip", "install", "-q", "./it's.whl"]]
