import re
import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

import evalhelpers as eh
from evalhelpers.tables.limits import MOST

ROWS = [["day", "kg"], [datetime(2024, 1, 2), 1.234], [datetime(2024, 3, 4), 2.345]]


def test_a_sheet_keeps_its_row_numbers_and_its_stored_values(workbook):
    path = workbook(About=[["Read me"]], Data=[["Weights"], [], *([None, *row] for row in ROWS)])
    frame = eh.read_table(path)
    assert frame.to_numpy().tolist() == ROWS[1:]
    assert list(frame.index) == [4, 5]
    assert "left out 'About'" in frame.attrs["notes"][0]


def test_a_typed_decimal_comma_does_not_change_stored_numbers(workbook):
    path = workbook(Data=[["a", "b"], ["x", 1.234], ["y", "2,5"], ["z", 1e-7]])
    assert eh.read_table(path)["b"].tolist() == [1.234, 2.5, 1e-7]


def test_two_tables_need_a_choice(workbook):
    path = workbook(Old=ROWS, New=ROWS[:2])
    with pytest.raises(eh.InputError, match="--sheet"):
        eh.read_table(path)
    with pytest.raises(eh.InputError, match="Did you mean 'New'"):
        eh.read_table(path, sheet="new")
    assert [len(eh.read_table(path, sheet=sheet)) for sheet in ["Old", "New", 1, "2"]] == [2, 1] * 2


def test_zeros_that_a_format_shows_are_kept(workbook):
    path = workbook(Data=[["zip", "n"], [501, 1], [90210, 2]])
    book = openpyxl.load_workbook(path)
    book["Data"]["A2"].number_format = "00000"
    book.save(path)
    assert eh.read_table(path)["zip"].tolist() == ["00501", "90210"]


def test_a_formula_with_no_result_is_not_taken_as_missing(workbook):
    with pytest.raises(eh.InputError, match="Cell B3 has a formula"):
        eh.read_table(workbook(Data=[["a", "b"], [1, 2], [3, "=A3*2"]]))


def test_a_formula_gives_its_saved_result(workbook, tmp_path):
    source, target = workbook(Data=[["a", "b"], [1, 2], [3, "=A3*2"]]), tmp_path / "saved.xlsx"
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>6</v>", old.read(name)))
    assert eh.read_table(target)["b"].tolist() == [2, 6]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(workbook, monkeypatch):
    path = workbook(Data=[["a" * 30_000, "b" * 30_000], [1, 2]])
    monkeypatch.setitem(MOST, "bytes once unpacked", 5 * path.stat().st_size)
    with pytest.raises(eh.InputError, match="once unpacked"):
        eh.read_table(path)


def test_a_damaged_workbook_is_refused(workbook, saved):
    with pytest.raises(eh.InputError, match="damaged"):
        eh.read_table(saved(workbook(Data=ROWS).read_bytes()[:900], "cut.xlsx"))


def with_formulas(path, *results):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        for row in range(1, 4):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, f"=A{row + 1}-1", None, *results[row - 1 : row])
    return path


def test_the_zeros_of_a_program_that_cannot_calculate_are_refused(tmp_path):
    with pytest.raises(eh.InputError, match="Cell B2 has a formula"):
        eh.read_table(with_formulas(tmp_path / "a.xlsx"))


def test_a_true_zero_is_read(tmp_path):
    assert eh.read_table(with_formulas(tmp_path / "a.xlsx", 0, 1, 2))["b"].tolist() == [0, 1, 2]
    # A spreadsheet clears the request to calculate when it saves its results.
    source, target = with_formulas(tmp_path / "b.xlsx"), tmp_path / "saved.xlsx"
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            text = old.read(name).replace(b' fullCalcOnLoad="1"', b"")
            new.writestr(name, text.replace(b"-1</f>", b"*0</f>"))
    assert eh.read_table(target)["b"].tolist() == [0, 0, 0]
