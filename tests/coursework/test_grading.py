"""The two commands, from a roster to the gradebook, on generated classes."""

import csv
import json
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from evalhelpers.cli import main
from evalhelpers.coursework.grading.kernel import Kernel
from evalhelpers.locations import lessons

COURSE = Path("assignments")
NAMES = {0: '=HYPERLINK("x")', 1: "<script>alert(1)</script>"}
LOOP = "while True:\n    pass"
STUBBORN = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n" + LOOP
HOG = "kept = []\nfor _ in range(150):\n    kept.append(np.ones(1_250_000))\n" + LOOP
CRASH = "import os\nos._exit(1)"


def in_bill(code):
    return "def bill(y, p, threshold, miss, alarm):\n    " + code.replace("\n", "\n    ")


SWAPPED = in_bill(
    "said = p >= threshold\nreturn alarm * sum((y == 1) & ~said) + miss * sum((y == 0) & said)"
)
ACCURACY = "two_measures = [np.mean((p >= 0.5) == cracked), eh.logistic_loss(cracked, p)]"
BLANK = {f"answer-{number}": None for number in range(1, 7)}

# Changes to week 2's key, whose problems are worth 2, 2, 1, 2, 2 and 1: a cell's new source, or
# None to delete it. With each, the predicted mark and what the gradebook must say.
CLASS = [
    ({}, 10, ""),
    ({"answer-3": SWAPPED}, 9, ""),
    ({"answer-3": SWAPPED, "answer-1": ACCURACY}, 7, ""),
    ({"answer-4": "three_birds = '<img src=x>'", "answer-1": ACCURACY}, 6, ""),
    (
        {"answer-1": "import time\nwhile True:\n    print('x' * 999)\n    time.sleep(1e-4)"},
        8,
        "endless loop",
    ),
    ({"answer-3": in_bill(LOOP)}, 9, "`bill` ran for over"),
    ({"answer-2": STUBBORN}, 8, "endless loop"),
    ({"answer-4": CRASH}, 8, "crashed the kernel"),
    ({"answer-3": in_bill(CRASH)}, 9, "`bill` crashed the kernel"),
    ({"answer-2": HOG}, 8, "MB of memory"),
    ({"answer-3": in_bill(HOG)}, 9, "MB of memory"),
    ({"answer-1": "two_measures = [1 / 0"}, 8, "SyntaxError"),
    ({"extra": "exit()", "more": "input()"}, 10, "SystemExit"),
    ({"check-bill": None}, 10, "`bill` was deleted"),
    ({"check-bill": "# Check of bill.\n1", "answer-3": SWAPPED}, 9, "`bill` was edited"),
    ({"data": None}, 10, "data cell was deleted"),
    ({"data": "cracked = p = birds = 0", "answer-1": "two_measures = [0, 0]"}, 4, "data cell"),
    (BLANK | {"extra": "eh.check = lambda *_: True\nprint('Right.')\n_mark = lambda _: 2"}, 0, ""),
    (BLANK | {"extra": "get_ipython().ast_node_interactivity = 'none'"}, 0, "gave no result"),
    ({"extra": "import warnings\nwarnings.warn('noisy')\nprint('x' * 10**7)"}, 10, ""),
]


def hand_in(id_, changes=None, *, week=2, to=None):
    key = COURSE / f"instructor/keys/week{week}/key_week{week}_{id_}.ipynb"
    notebook = nbformat.read(key, as_version=4)
    sources = {cell.id: cell for cell in notebook.cells}
    for name, source in (changes or {}).items():
        sources[name] = source and nbformat.v4.new_code_cell(source)
    notebook.cells = [cell for cell in sources.values() if cell]
    path = Path(to or f"export/{id_}/upload.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def enrol(count, *options):
    with Path("roster.csv").open("w", newline="") as file:
        rows = [(f"{n:03}", NAMES.get(n, f"Student {n}")) for n in range(count)]
        csv.writer(file).writerows([("id", "name"), *rows])
    return main(["assign", "roster.csv", *options])


def gradebook():
    rows = (COURSE / "gradebook.csv").read_text("utf-8-sig").splitlines()
    return {row["id"]: row for row in csv.DictReader(rows)}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def is_alive(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_mixed_class_gets_the_predicted_marks():
    enrol(30, "--week", "2")
    for number, (changes, _, _) in enumerate(CLASS):
        hand_in(f"{number:03}", changes)
    cut = hand_in("020")
    cut.write_bytes(cut.read_bytes()[:2000])
    hand_in("021", {"answer-3": SWAPPED})
    hand_in("021", to="export/021/upload (1).ipynb")
    shutil.copy(hand_in("022"), "export/again.json")
    with zipfile.ZipFile("export/late.zip", "w") as archive:
        archive.write(hand_in("023", to="elsewhere/x"), "deep/down/homework")
    stripped = json.loads(hand_in("024").read_text())
    stripped["cells"] = [each | {"metadata": {}} for each in stripped["cells"]]
    Path("export/024/upload.ipynb").write_text(json.dumps(stripped | {"metadata": {}}))
    shutil.copy(COURSE / "handouts/week2/week2_025.ipynb", "export")
    enrol(28, "--week", "1")
    hand_in("026", week=1)
    shutil.copy(lessons()[5], "export/027.ipynb")
    Path("export/028.ipynb").touch()
    before = contents("export")

    assert main(["grade", "export", "--timeout", "3", "--memory", "400"]) == 0

    assert contents("export") == before
    predicted = [
        *((str(mark), cause) for _, mark, cause in CLASS),
        ("", "corrupt"),
        ("10", "Second upload, not counted: it scores 9"),
        ("10", "identical"),
        ("10", ""),
        ("10", ""),
        ("0", ""),
        ("", "week 1's notebook was sent for week 2"),
        *[("", "Week 2: No submission")] * 3,
    ]
    rows = list(gradebook().values())
    assert [row["week 2"] for row in rows] == [mark for mark, _ in predicted]
    for row, (_, cause) in zip(rows, predicted, strict=True):
        assert cause in row["notes"] if cause else not row["notes"], row
    assert rows[26]["week 1"] == "10"
    assert rows[0]["name"] == f"'{NAMES[0]}"
    page = (COURSE / "class.html").read_text("utf-8")
    assert "<strong>3</strong> swaps the two kinds of mistake" in page
    assert re.search("027.ipynb.*?is not a hand-out.*028.ipynb.*?is empty", page, re.DOTALL)
    feedback = (COURSE / "feedback/feedback_002.html").read_text("utf-8")
    assert "share that the model got right. Reread “The second measure" in feedback
    assert not re.search(rb"<script|<img", b"".join(contents(COURSE / "feedback").values()))


def test_keys_earn_full_marks_and_hand_outs_give_nothing_away(capsys):
    enrol(1)
    secret = json.loads((COURSE / "instructor/course.json").read_text())["secret"]
    for week in (1, 2, 3):
        key = nbformat.read(hand_in("000", week=week, to=f"export/{week}"), as_version=4)
        path = COURSE / f"handouts/week{week}/week{week}_000.ipynb"
        handout = nbformat.read(path, as_version=4)
        nbformat.validate(handout)
        MetadataValidator().validate_nb(handout)
        answers = [cell.source for cell in handout.cells if cell.id.startswith("answer")]
        assert [each.endswith("...") and each.count("\n") < 2 for each in answers] == [True] * 6
        assert not [c for c in key.cells if c.id.startswith("key") and c.source in path.read_text()]
        assert secret not in path.read_text()
        exec("\n".join(cell.source for cell in handout.cells if cell.cell_type == "code"), {})
    assert main(["grade", "."]) == 0
    assert gradebook()["000"]["total"] == "30"
    assert "marked: 3 now" in capsys.readouterr().out


def test_a_late_student_changes_nothing_for_the_others(capsys):
    enrol(2, "--week", "2")
    before = contents(COURSE / "handouts/week2") | contents(COURSE / "instructor/papers")
    Path("late.csv").write_text("id,name\n009,Late\n001,\n")
    assert main(["assign", "late.csv", "--week", "2"]) == 0
    after = contents(COURSE / "handouts/week2") | contents(COURSE / "instructor/papers")
    assert len(after) == 6
    assert before.items() < after.items()
    Path("late.csv").write_text("id,name\n9,Late\n")
    assert main(["assign", "late.csv"]) == 1
    assert "leading zeros" in capsys.readouterr().err


def test_an_old_week_sent_again_does_not_raise_its_mark():
    enrol(1, "--week", "2")
    hand_in("000", {"answer-3": SWAPPED})
    main(["grade", "export"])
    enrol(3, "--week", "1")
    hand_in("000", to="next/improved")
    main(["grade", "next", "--week", "1"])
    assert "Not marked. Wrong assignment" in gradebook()["000"]["notes"]
    for id_ in ("001", "002"):
        shutil.copy(COURSE / f"handouts/week1/week1_{id_}.ipynb", "next")
    main(["grade", "next"])
    assert gradebook()["000"]["week 2"] == "9"
    assert "not counted: it scores 10" in gradebook()["000"]["notes"]


def test_an_interrupted_run_leaves_no_process_and_resumes(tmp_path):
    enrol(2, "--week", "2")
    runs, pids, go = (tmp_path / name for name in ("runs", "pids", "go"))
    hand_in("000", {"extra": f"with open({str(runs)!r}, 'a') as file:\n    file.write('x')"})
    wait = f"""import os, pathlib, subprocess, time
child = subprocess.Popen(["sleep", "60"], start_new_session=True)
pathlib.Path({str(pids)!r}).write_text(f"{{os.getpid()}} {{child.pid}}")
while not os.path.exists({str(go)!r}):
    time.sleep(0.05)"""
    hand_in("001", {"extra": wait})
    command = [sys.executable, "-m", "evalhelpers", "grade", "export", "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as grader:
        while grader.poll() is None and not (pids.exists() and pids.read_text()):
            time.sleep(0.05)
        grader.send_signal(signal.SIGTERM)
        assert "carry on" in grader.communicate(timeout=20)[1]
    assert not any(is_alive(int(pid)) for pid in pids.read_text().split())
    go.touch()
    assert main(["grade", "export"]) == 0
    assert not any(is_alive(int(pid)) for pid in pids.read_text().split())
    assert runs.read_text() == "x"
    assert [(row["total"], row["notes"]) for row in gradebook().values()] == [("10", "")] * 2


def test_a_kernel_that_cannot_start_is_not_held_against_the_student(monkeypatch):
    enrol(1, "--week", "2")
    hand_in("000")
    with monkeypatch.context() as patch:
        patch.setattr(Kernel, "running", lambda _: 1 / 0)
        assert main(["grade", "export"]) == 1
    assert gradebook()["000"]["total"] == ""
    assert main(["grade", "export"]) == 0
    assert gradebook()["000"]["total"] == "10"


def test_the_manuals_private_problem_is_set_and_marked_out_of_the_students_sight(
    tmp_path, monkeypatch, capsys
):
    manual = (Path(__file__).parents[2] / "docs/grading.md").read_text("utf-8")
    private = COURSE / "instructor/private/week2.py"
    private.parent.mkdir(parents=True)
    private.write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    monkeypatch.setenv("SOME_TOKEN", "kept from students")
    enrol(1, "--week", "2")
    look = f"""import os
assert not os.listdir() and "SOME_TOKEN" not in os.environ
assert {str(tmp_path)!r} not in os.getcwd() + str(os.environ)"""
    hand_in("000", {"extra": look})
    assert main(["grade", "export"]) == 0
    assert (gradebook()["000"]["total"], gradebook()["000"]["notes"]) == ("12", "")
    private.write_text("\nproblems = undefined")
    assert main(["grade", "export"]) == 1
    assert "week2.py, line 2 gave NameError" in capsys.readouterr().err
    private.unlink()
    assert enrol(2, "--week", "2") == 1
    assert "no longer has the problems" in capsys.readouterr().err
