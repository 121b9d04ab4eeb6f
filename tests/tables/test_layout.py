import re

import pytest

import evalhelpers as eh
from evalhelpers.tables.cells import read_cells
from evalhelpers.tables.limits import MOST

CLEAN = "name,kg,ill\nAnn,61.5,yes\nBo,80,no\nCy,72.25,no\n"
VALUES = {"name": ["Ann", "Bo", "Cy"], "kg": [61.5, 80, 72.25], "ill": ["yes", "no", "no"]}


@pytest.mark.parametrize(
    ("text", "lines", "note"),
    [
        (CLEAN, [2, 3, 4], None),
        ("\ufeff" + CLEAN.replace("\n", "\r"), [2, 3, 4], None),
        (CLEAN.replace(",", " | "), [2, 3, 4], None),
        (CLEAN.replace("Bo,", ' "Bo" ,'), [2, 3, 4], None),
        (CLEAN.replace("\nBo", "\n,,\n \nBo"), [2, 5, 6], "empty lines 3 and 4"),
        (CLEAN.replace("\n", ",\n"), [2, 3, 4], "column 4"),
        ("sep=;\n" + CLEAN.replace(",", ";"), [3, 4, 5], "line 1"),
        ("Weights, 2024\n\n" + CLEAN, [4, 5, 6], "line 1, above the header: 'Weights, 2024'"),
        ("Weights,,\nBy:,Dee,\n" + CLEAN, [4, 5, 6], "line 2, above"),
        ("Person,Health,\n" + CLEAN, [3, 4, 5], "line 1, above"),
        (CLEAN.replace("ill\n", "ill\n-,(kg),-\n"), [3, 4, 5], "line 2, which holds units"),
        (CLEAN.replace("Cy", "name,kg,ill\nCy"), [2, 3, 5], "header is repeated"),
        (CLEAN + "Total,213.75,\n", [2, 3, 4], "line 5, a row of totals"),
        (CLEAN + "Total,200,\n", [2, 3, 4], "line 5, a row of totals"),
        (CLEAN + "Sum,213.75,\nMean,71.3,\n", [2, 3, 4], "line 5, a row of totals"),
        (CLEAN + "Source: a clinic\n", [2, 3, 4], "line 5, below the table"),
    ],
)
def test_a_saved_form_gives_the_clean_table_and_says_what_it_left_out(read, text, lines, note):
    frame = read(text)
    assert frame.to_dict("list") == VALUES
    assert list(frame.index) == lines
    notes = frame.attrs["notes"]
    assert note in " ".join(notes) if note else notes == []


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("firm,sales\nShell,3\nBP,4\nTotal,9\n", [2, 3, 4]),
        ("rating,n\nGood,3\nPoor,4\nAverage,9\n", [2, 3, 4]),
        ("a,b,c\nx,1,2\ny,3,4\nAnn Lee,,\n", [2, 3, 4]),
        ("a,b\n1,2\n3,4\n,6\n", [2, 3, 4]),
        ("a,,c\nx,n/a,n/a\ny,1,2\nz,3,4\n", [2, 3, 4]),
        ("a,,c\nx,p,q\ny,r,s\n", [2, 3]),
        (",x\n0,5\n1,6\n", [2, 3]),
        ("land,2019,2020\nx,1,2\ny,3,4\n", [2, 3]),
        ('a,b\n"x\ny",1\nz,2\n', [2, 4]),
    ],
)
def test_data_that_looks_like_something_else_is_kept(read, text, lines):
    assert list(read(text).index) == lines


def test_sums_with_no_label_are_left_out_and_a_subtotal_is_pointed_out(read):
    assert len(read("k,a,b\nx,1,2\ny,3,4\nz,5,6\n,9,12\n")) == 3
    assert "Kept line 4" in read("k,a\nx,1\ny,3\nSubtotal,4\nz,5\n").attrs["notes"][0]


def test_every_column_gets_its_own_name(read):
    assert list(read(",a,a,a (2)\n1,2,3,4\n")) == ["column 1", "a", "a (3)", "a (2)"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("Bo,80", "Bo,80,5"), "Line 3 ('Bo, 80, 5, no') has 4 cells"),
        (CLEAN.replace("Bo,80,no", "Bo,80,5,"), "Line 3"),
        (CLEAN.replace("Ann,61.5,yes", "Ann,61,5,"), "Line 2"),
        (CLEAN.replace("Bo,80", "Bo"), "Line 3 ('Bo, no') has 2 cells"),
        (CLEAN.replace("Bo", '"Bo'), "Line 3 has a quotation mark"),
        (CLEAN.partition("\n")[2], "Line 1 ('Ann, 61.5, yes') looks like data"),
        (CLEAN.replace("Bo", "Zoë").encode("cp1252"), "line 3 has the byte 0xEB"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        ("a,b\n", "no rows below"),
        ("", "empty"),
        ("\u200b\n\u200b\n", "empty"),
    ],
)
def test_a_doubtful_file_is_refused_at_its_line(read, content, message):
    with pytest.raises(eh.InputError, match=re.escape(message)):
        read(content)


@pytest.mark.parametrize(
    "option", [{"encoding": "x"}, {"sheet": 1}, {"decimal": ";"}, {"day_first": "yes"}]
)
def test_a_bad_option_is_named(read, option):
    with pytest.raises(eh.InputError, match=next(iter(option))):
        read(CLEAN, **option)


@pytest.mark.parametrize("what", ["bytes", "lines", "columns", "cells", "characters on one line"])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, what):
    monkeypatch.setitem(MOST, what, 2)
    with pytest.raises(eh.InputError, match=f"more than 2 {what}"):
        read(CLEAN)


def test_cells_stay_as_typed(saved):
    cells = read_cells(saved("Class list\n\nid;name;mail\n007; NA ;\n\n12;Bo;\n"))
    assert [(each.name, each.lines.tolist(), each.texts()) for each in cells.columns] == [
        ("id", [4, 6], ["007", "12"]),
        ("name", [4, 6], ["NA", "Bo"]),
        ("mail", [4, 6], ["", ""]),
    ]
