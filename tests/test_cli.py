from jupyterlab.labapp import LabApp

from evalhelpers.cli import main
from evalhelpers.locations import lessons


def test_start_adds_what_is_missing_and_overwrites_nothing(tmp_path, capsys):
    folder = tmp_path / "my course" / "week 1"
    assert main(["start", str(folder), "--no-launch"]) == 0
    edited, deleted = (folder / lesson.name for lesson in lessons()[:2])
    edited.write_text("my work")
    deleted.unlink()
    assert main(["start", str(folder), "--no-launch"]) == 0
    assert edited.read_text() == "my work"
    assert deleted.read_bytes() == lessons()[1].read_bytes()
    assert f"Kept your {edited.name}" in capsys.readouterr().out


def test_a_file_in_the_folders_place_gives_a_plain_message(tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    assert main(["start", str(tmp_path / "taken")]) == 1
    assert "cannot copy" in capsys.readouterr().err


def test_start_opens_the_first_lesson_in_that_folder(tmp_path, monkeypatch):
    launched = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LabApp, "launch_instance", launched.extend)
    main(["start", "course"])
    assert tmp_path.cwd() == tmp_path / "course"
    assert launched[0].endswith("/lab/tree/00_start_here.ipynb")
