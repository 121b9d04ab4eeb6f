"""The released `start` and `report` command lines. test_course.py has `assign` and `grade`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def sales(random):
    size = random.normal(size=60)
    return pd.DataFrame(
        {
            "size": size.round(2),
            "price": (10 + 3 * size + random.normal(size=60)).round(2),
            "late": np.where(size + random.normal(size=60) > 0, "yes", "no"),
            "stars": np.tile([1, 2, 3], 20),
            "shop": np.repeat([f"café {n}" for n in range(10)], 6),
            "postcode": random.choice([1010, 2020], 60),
            "id": np.arange(60),
            # Either of the first two numbers could be the month.
            "day": [f"{1 + n % 12:02}/{1 + n // 12:02}/2024" for n in range(60)],
        }
    )


def test_start_copies_the_lessons(command):
    command("evalhelpers start my-course --no-launch")
    assert Path("my-course/00_start_here.ipynb").is_file()


def test_report_on_classes_in_groups(command, sales):
    sales.to_csv("sales.csv", index=False, sep=";", decimal=",", encoding="cp1252")
    command(
        "evalhelpers report sales.csv --target late --positive yes --groups shop --metric f1 "
        "--drop price stars --keep id --text postcode --encoding cp1252 --decimal , --day-first"
    )
    assert "F1" in Path("sales_report.html").read_text("utf-8")


def test_report_on_a_quantity_in_time(command, sales):
    sales.to_excel("sales.xlsx", sheet_name="Data", index=False)
    printed = command(
        "evalhelpers report sales.xlsx --sheet Data --target stars --task regression --time day "
        "--month-first --metric mae -o page.html --json"
    )
    assert json.loads(printed)["metric"] == "MAE"
    assert Path("page.html").is_file()
