"""Each student on a roster is read as meant, or the roster is refused with the line."""

import pytest

from plyground_app.marking.roster import read_addresses, read_roster
from plyground_app.marking.team_roster import read_class_roster
from plyground_games import SpecError
from plyground_server.records import Submission

CLASS = {"31": "Eva Holm", "32": "Raj Nair", "33": "Tom Oke"}


@pytest.fixture
def read(tmp_path):
    def read(text, students=("31", "32")):
        (path := tmp_path / "class.csv").write_text(text, encoding="utf-8")
        return read_roster(path, students)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "#,Name,ID\n1,Eva Holm,31\n2,Raj Nair,32\n3,Tom Oke,33",
        "No.,Name,ID\n#1,Eva Holm,31\n#2,Raj Nair,32\n#3,Tom Oke,33",
        "# id,name\n31,Eva Holm\n# Late, but enrolled\n32,Raj Nair\n#end\n33,Tom Oke",
        '"Spring" term\n\nID;Name\n"31" ;"Eva Holm" \n032;Raj Nair\n33,0;Tom Oke\nTotal;3',
        "ID,Name\n31,Eva Holm,\n32,Raj Nair,\nID,Name\n31,Eva Holm,\n33,Tom Oke,\n",
        'ID,Name,Text\n31,Eva Holm,"One, two.\nThree, four."\n32,"Raj\nNair"\n33,Tom Oke',
        "Kurs 4b\nNummer|Person\n31|Eva Holm\n32|Raj Nair\n33|Tom Oke",
        "33,Tom Oke,Student\n31,Eva Holm,Student\n32,Raj Nair,Student",
        "Quiz 31,Name,ID,Quiz 2\n32,Eva Holm,31,9\n31,Raj Nair,32,9\n8,Tom Oke,33,9",
        "Student,ID,SIS-ID,Sektion\nMögliche Punkte,,,,\nEva Holm,31\nRaj Nair,32\nTom Oke,33",
        "ID,Name,Username\n31,Eva Holm,31\n32,Raj Nair,\n33,Tom Oke,33",
    ],
    ids=range(11),
)
def test_a_roster_is_read_as_meant(read, text):
    assert read(text) == CLASS


def test_a_name_that_a_formula_failed_to_find_is_empty(read):
    assert read("Name,ID\n#N/A,31\n#REF!,33") == {"31": "", "33": ""}


def test_a_name_may_have_a_comma_and_two_lines(read):
    assert read('```csv\nName,ID,Group\n"Holm, Eva\nMaria",31,a\n```') == {"31": "Holm, Eva Maria"}


def test_a_number_in_a_name_is_no_id(read):
    assert read("Student,ID\nPupil 31,31\nPupil 32,32") == {"31": "Pupil 31", "32": "Pupil 32"}


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('33,"Tom Oke,a\n34,Una Pell,b', "line 4: a quote is never closed"),
        ('33,"Tom Oke,a\n34,"Una Pell,b', "line 4: a quote is never closed"),
        ('33,"Tom Oke,a\n34,Una Pell",b', "line 4: a quote is never closed"),
        ('33,Tom Oke,"a\n34,Una Pell,b"', "line 4: a quote is never closed"),
        ('33,"Tom" Oke,a', "line 4: text follows a closing quote"),
        ("032,Tom Oke,a", "line 4: the id 032 is also on line 3"),
        ("33,Oke, Tom,a", "line 4: it has 4 cells, not 3"),
        ("33,Oke, Tom,", "line 4: it has 4 cells, not 3"),
        ("#N/A,Tom Oke,a", "line 4: '#N/A' is not an id"),
        ("3.3E+11,Tom Oke,a", "line 4: '3.3E.11' is not an id"),
        ("Tom Oke,33,a", "line 4: 'Tom Oke' is not an id"),
        ("33;Tom Oke;a", "line 4: '33;Tom Oke;a' is not an id"),
        (",Tom Oke,a", "line 4: 'Tom Oke' has no id"),
        ("#33,Tom Oke,a", "line 4: this student's line begins with #"),
        ("# 33,Tom Oke,a", "line 4: this student's line begins with #"),
    ],
)
def test_a_doubtful_row_is_refused_with_its_line(read, rest, message):
    with pytest.raises(SpecError, match=rf"class\.csv, {message}"):
        read(f"ID,Name,Group\n31,Eva Holm,a\n32,Raj Nair,b\n{rest}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ID,Student ID\n31,31\n32,33", "line 3: column 1 gives the id '32', but column 2"),
        ("Nr,Kennung\n31,32\n32,31", "line 2: column 1 gives the id '31', but column 2"),
        ("ID,Name,id\n31,Eva Holm,7", "line 1: two columns are called 'ID'"),
        ("Name,ID\nHolm, Eva,31\nNair, Raj,32", "line 2: it has 3 cells, not 2"),
        ("Name,ID,Group\nEva Holm,31\nOke, Tom,33\nRaj Nair,32", "line 3: 'Tom' is not an id"),
        ("Oke, Tom,33\nEva Holm,31\nRaj Nair,32", "line 1: it has 3 cells, not 2"),
    ],
)
def test_columns_that_contradict_or_have_moved_are_refused(read, text, message):
    with pytest.raises(SpecError, match=message):
        read(text)


def test_a_very_wide_header_above_many_students_is_read(read):
    """A reader that visited each column of each row would outlast the test's time limit."""
    rows = "".join(f"{number},Pupil\n" for number in range(5000))
    assert len(read("ID,Name" + "," * 100_000 + "\n" + rows)) == 5000


@pytest.mark.parametrize(
    "text",
    [
        "Student,ID,SIS User ID,SIS Login ID,Section,A2 (5)\n,,,,,Manual Posting\n"
        "  Points Possible,,,,,9\nEva Holm,31,7,e,S,\nRaj Nair,32,8,r,S,\nTom Oke,33,9,t,S,",
        "Identifier,Full name,ID number,Email address\nParticipant 31,Eva Holm,7,e@example.org\n"
        "Participant 32,Raj Nair,8,r@example.org\nParticipant 33,Tom Oke,9,t@example.org",
        "ID;Vollständiger Name\nTeilnehmer/in31;Eva Holm\nTeilnehmer/in32;Raj Nair\n"
        "Teilnehmer/in33;Tom Oke",
        "First name,Last name,ID number,Username\nEva,Holm,,31\nRaj,Nair,,32\nTom,Oke,,33",
        "Spring term\n\n#,Name,Student ID\n1,Eva Holm,31\n2,Raj Nair,32\n3,Tom Oke,33\nTotal,,3",
        "31;Eva Holm;Student\n32;Raj Nair;Student\n33;Tom Oke;Student",
        "Eva Holm|31\nRaj Nair|32\nTom Oke|33",
    ],
    ids=range(7),
)
def test_with_no_submissions_the_ids_are_those_that_marking_joins_on(read, text):
    assert read(text, ()) == read(text, ["32"]) == CLASS


@pytest.mark.parametrize("heading", ["", "Email\n", "Student\n"])
@pytest.mark.parametrize("ids", [["7", "8"], ["s1", "s2"], ["eva", "raj"], ["e@x.org", "r@x.org"]])
def test_a_plain_list_is_a_roster(read, heading, ids):
    assert read(heading + "\n".join(ids), ()) == dict.fromkeys(ids, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Student ID,User ID\n31,7\n32,8", "line 1: both 'Student ID' and 'User ID' may hold"),
        ("Name,Grade\nEva Holm,7", "line 1: no column of ids was found"),
        ("1,31,Eva Holm\n2,32,Raj Nair", "line 1: it is not clear which column"),
        ("e@x.org, r@x.org", "line 1: it is not clear which column"),
        ("31,Eva Holm\nID,Name\n32,Raj Nair", "line 1: '31' may be a student's id"),
        ("eva,Eva Holm\nlogin,name\nraj,Raj Nair", "line 1: 'eva' may be a student's id"),
        ("Kennung\n31\n32", "line 1: 'Kennung' does not look like .* change it to ID"),
        ("Eva Holm\nRaj Nair", "line 1: 'Eva Holm' does not look like a student's id"),
        ("e@x.org\nr@x.org\ntom.x.org", "line 3: 'tom.x.org' does not look like"),
        ("ID,Name,Email\n31,Eva Holm,e@x.org\n,Raj Nair,r@x.org", "line 3: 'Raj Nair' has no id"),
        ("ID,Email\n31,e@x.org\n,r@x.org", "line 3: 'r@x.org' has no id"),
        ("ID,Person\n31,Eva Holm\n,Raj Nair", "line 3: 'Raj Nair' has no id"),
        ("ID,Name\n", "lists no student"),
        ("", "lists no student"),
    ],
)
def test_with_no_submissions_a_doubtful_roster_is_refused(read, text, message):
    with pytest.raises(SpecError, match=message):
        read(text, ())


def test_addresses_are_found_under_any_heading(tmp_path):
    (path := tmp_path / "class.csv").write_text(
        "ID,Tutor,Konto\n031,t@x.org,e@x.org\n32,t@x.org,r@x.org\n33,t@x.org,\n"
    )
    assert read_addresses(path, ["31", "33"]) == {"31": "e@x.org", "32": "r@x.org"}


def test_a_ladders_team_is_joined_by_the_column_that_the_ladder_took(tmp_path):
    path, team = (
        tmp_path / "worksheet.csv",
        Submission("Red", members={"72": "Bo Li"}, platform="ladder"),
    )
    heading = "Identifier,Full name,ID number\n"
    path.write_text(f"{heading}Participant 71,Ada Ng,72\nParticipant 72,Bo Li,73\n")
    assert read_class_roster(path, ["72"], [team]) == {"71": "Ada Ng", "72": "Bo Li"}
    path.write_text(f"{heading}Participant 5,Ada Ng,71\nParticipant 6,Bo Lee,72\n")
    assert read_class_roster(path, ["72"], [team]) == {"71": "Ada Ng", "72": "Bo Lee"}
    path.write_text(f"{heading}Participant 72,Ada Ng,\nParticipant 71,Bo Li,\n")
    with pytest.raises(SpecError, match="Bo Li has the id 71, and 72 is Ada Ng"):
        read_class_roster(path, ["72"], [team])
    path.write_text('Student,ID\n"Ng, Ada",72\n"LI, Bo",71\n')
    with pytest.raises(SpecError, match="Bo Li has the id 71, and 72 is Ng, Ada"):
        read_class_roster(path, ["72"], [team])
    path.write_text('Student,ID\n"Bo Li",71\n"Li, Bo",72\n')
    assert read_class_roster(path, ["72"], [team]) == {"71": "Bo Li", "72": "Li, Bo"}
