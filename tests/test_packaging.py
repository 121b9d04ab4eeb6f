import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement

import evalhelpers as eh

ROOT = Path(__file__).parents[1]


def test_pip_and_conda_have_the_same_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    conda = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    conda += conda.pop()["pip"]
    nbval = [each for each in project["optional-dependencies"]["dev"] if each.startswith("nbval")]
    assert sorted(each for each in conda if ">=" in each) == sorted(project["dependencies"] + nbval)


def test_the_bounds_allow_what_colab_has():
    colab = dict(re.findall(r"(?m)^(\S+)==(\S+)", (ROOT / "tests/colab.txt").read_text()))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = [Requirement(each) for each in project["dependencies"]]
    there = [each for each in needed if not each.name.startswith("jupyterlab")]
    assert [str(each) for each in there if colab[each.name] not in each.specifier] == []


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in eh.__all__ if f"`{name}" not in reference] == []


def test_an_installed_wheel_starts_the_course_and_runs_a_lesson(tmp_path):
    site = tmp_path / "site"

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    python("-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        site,
        *tmp_path.glob("dist/*.whl"),
    )
    assert str(site) in python("-c", "from evalhelpers.locations import DATA; print(DATA)")
    python("-m", "evalhelpers", "start", "course", "--no-launch")
    strict = ["--nbval", "--nbval-current-env", "--nbval-sanitize-with", ROOT / "tools/nbval.cfg"]
    assert " passed" in python("-m", "pytest", *strict, "course/05_confusion_matrix.ipynb")
