import pytest

from evalhelpers.coursework.grading.roster import Student, read_roster
from evalhelpers.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "class.csv").write_bytes(text.encode(saved_as))
        return read_roster(tmp_path / "class.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "id,name\n007,Zoë Ng\nb2,Al Roy",
        "\ufeffStudent ID;Full Name\r\n007;Zoë Ng\r\n;\r\n\r\nb2;Al Roy\r\n",
        "NAME\tID\rZoë Ng\t007\r Al  Roy \t b2\r",
        'Class list, autumn\n\n"id", "name"\n"007", "Zoë Ng"\nb2,Al Roy\nB2,al roy\n',
        "First name,Surname,ID number,Email address\nZoë,Ng,007,z@x\nAl,Roy,b2,a@x\n",
        "Username,Student ID,Name,Surname\n007,,Zoë,Ng\nb2,,Al,Roy\n",
        "Student,ID,SIS User ID\n    Points Possible,,\nZoë Ng,1,007\nAl Roy,2,b2\n",
        "sep=;\nid;name;note\n007;Zoë Ng;late, twice\nb2;Al Roy\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(read, text):
    assert read(text) == [("007", "Zoë Ng"), ("b2", "Al Roy")]


def test_a_list_of_ids_alone_is_a_roster(read):
    assert read("Class list, autumn\nid\n007\nb2\n") == [("007", ""), ("b2", "")]


def test_the_header_settles_the_separator_though_commas_are_commoner(read):
    text = "Statistics, autumn\nMondays, room 4\nid;name\n1;Roy, Al\n2;Ng, Zoë\n"
    assert read(text) == [("1", "Roy, Al"), ("2", "Ng, Zoë")]


def test_options_name_the_encoding_and_the_column(read):
    text = "Matrikel;Name\n01;Müller, Jo\n"
    assert read(text, "cp1252", encoding="cp1252", id_column="matrikel") == [("01", "Müller, Jo")]
    with pytest.raises(InputError, match="--encoding"):
        read(text, "cp1252")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column of ids"),
        ("007,Zoë Ng\n", "no column of ids"),
        ("id,name\n", "no students"),
        ("id,name\n1,Al\n,Bo\n", "Line 3 .* no id"),
        ("id,name\n1,Al\n1,Bo\n", "Line 3 .* 'Al' has it"),
        ("name,id\nRoy, Al,1\n", "Line 2 .* more values"),
        ("id,name\n1.23E+11,Al\n", "rounded"),
        ('id,name\n1,"Al\n2,Bo\n', "never closed"),
        ('id,name\n1,"Al\n2,"Bo\n', "Line 2 .* never closed"),
        ("PK\x03\x04", "Save the class list as CSV"),
    ],
)
def test_a_doubtful_roster_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_unsafe_ids_get_safe_and_distinct_file_names():
    ids = ["a/b", "a_b", "a\\b", "a:b", "../..", "王", "李", "x" * 300, "x" * 301]
    stems = {Student(each, "").stem for each in ids}
    assert len(stems) == len(ids)
    assert all(each.isascii() and len(each) < 60 and not set(each) & set("/\\:") for each in stems)
