"""Submissions are joined to the roster and the teams, or the rows that do not fit are shown."""

import pytest

from plyground_app.events import listening
from plyground_app.tournaments.plan import planned
from plyground_app.tournaments.settings import RunSettings
from plyground_games import SpecError
from support.classes import AGENT, zipped

RESIGNER = AGENT.replace("turn.rng.choice(turn.moves)", "1 / 0")
CANVAS = {"blue_1001_7001_agent.py": AGENT, "red_1003_7002_agent.py": RESIGNER}
GRADE_BOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Project (5)\n,,,,,Manual Posting\n"
    "    Points Possible,,,,,100.00\n"
    + "".join(f'"Student, {x}",100{n},s{n},{x}@example.org,T,\n' for n, x in enumerate("ABCD", 1))
    + f'"Teilnehmer, Test",1099,,{"5e" * 20},T,\n'
)
TEAMS = "team,id\nBlue,1001\nBlue,1002\nRed,1003\nRed,1004\n"
PAIRS = {"Blue": ["1001", "1002"], "Red": ["1003", "1004"]}
MOODLE = {
    "Blue_12_assignsubmission_file/agent.py": AGENT,
    "Red_11_assignsubmission_file/agent.py": RESIGNER,
}


def worksheet(first, heading="Identifier,Full name,Status,Group,Grade", label="Participant "):
    groups = zip("ABCD", ["Blue", "Blue", "Red", "Red"], strict=True)
    rows = (f"{label}{n},Student {x},Sent,{team}," for n, (x, team) in enumerate(groups, first))
    return "\n".join([heading, *rows])


@pytest.fixture
def join(tmp_path):
    """The students of each submission. `join.plan` and `join.notices` keep the rest."""

    def joined(*exports, dropped=(), **tables):
        paths = [tmp_path / f"export{number}.zip" for number in range(len(exports))]
        for path, files in zip(paths, exports, strict=True):
            path.write_bytes(zipped(files))
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        options = {name: str(tmp_path / f"{name}.csv") for name in tables}
        options |= {"submissions": list(map(str, paths)), "dropped": list(dropped)}
        settings = RunSettings.of(game="coins", references=["random"], **options)
        notices = []
        with listening(notices.append), planned(settings, "") as plan:
            joined.roster, joined.notices = plan.roster(), " ".join(n.text for n in notices)
            joined.files = {s.submission.student: s.files for s in plan.students}
            joined.submissions = {each.student: each for each in plan.submissions}
            return {each.student: each.student_ids for each in plan.submissions}

    return joined


@pytest.mark.parametrize("roster", [{}, {"roster": GRADE_BOOK}], ids=["alone", "with a roster"])
@pytest.mark.parametrize(
    "teams",
    [
        TEAMS,
        "Blue,1001\nBlue,1002\nRed,1003\nRed,1004",
        "Term 2 teams\n\nID;Name;Group\n1001;A;Blue\n1002.0;B;\uff42lue \n1003;C;Red\n1004;D;Red",
        "Team\tMember 1\tMember 1 name\tMember 2\nBlue\t1001\tA\t1002\nRed\t1003\tC\t1004",
        'Team,Members\nBlue,"1001, 1002"\nRed,1003 1004',
        "Blue,1001,1002\nRed,1003,1004,n/a",
        "Section,Team,ID\nA,Blue,1001\nB,Blue,1002\nB,Red,1003\nB,Red,1004",
        "name,canvas_user_id,user_id,group_name,canvas_group_id\n"
        "A,1001,71,Blue,5\nB,1002,72,Blue,5\nC,1003,73,Red,6\nD,1004,74,Red,6\nE,1005,75,,",
    ],
    ids=range(8),
)
def test_a_file_of_teams_is_read_as_people_make_it(join, teams, roster):
    assert join(CANVAS, teams=teams, **roster) == PAIRS
    assert not join.notices


def test_teams_may_lack_names_or_list_addresses_and_folders_may_be_named_after_them(join):
    unnamed = {"+".join(ids): ids for ids in PAIRS.values()}
    assert join(CANVAS, teams="1001,1002\n1003,1004") == unnamed
    assert join(CANVAS, teams="Student,Partner\n1001,1002\n1002,1001\n1003,1004") == unnamed
    addresses = "Blue,a@example.org,b@example.org\nRed,c@example.org,d@example.org"
    assert join(CANVAS, teams=addresses, roster=GRADE_BOOK) == PAIRS
    folders = {"blue/agent.py": AGENT, "Red.py": AGENT}
    assert join(folders, teams=TEAMS) == join(folders, teams=TEAMS, roster=GRADE_BOOK) == PAIRS
    assert list(join(CANVAS, teams=TEAMS.replace("Blue", "1003"))) == ["Red", "team 1003"]


def test_without_teams_a_warning_says_who_has_nothing_and_the_test_student_is_nobody(join):
    export = CANVAS | {"test_1099_7003_agent.py": AGENT}
    assert join(export, roster=GRADE_BOOK) == {"1001": ["1001"], "1003": ["1003"]}
    assert list(join.roster) == ["1001", "1002", "1003", "1004"]
    assert "2 of the roster's 4 students have no submission" in join.notices
    tutorials = "ID,Name,Group\n1001,A,Monday\n1003,C,Monday"
    assert list(join(CANVAS, roster=tutorials)) == ["1001", "1003"]


def test_ids_in_names_are_not_taken_for_the_column_of_ids(join):
    ids = range(2001, 2018)
    roster = "\ufeffStudent,ID,SIS User ID,Section\n    Points Possible,,,\n"
    roster += "".join(f'"Pupil, N{id}",{id},s{id},T\n' for id in ids)
    join({f"pupil{id}_{id}_9{id}_agent.py": AGENT for id in ids[:3]}, roster=roster)
    assert join.roster == {str(id): f"Pupil, N{id}" for id in ids}


@pytest.mark.parametrize("first", [71, 11])
@pytest.mark.parametrize(
    "language", [(), ("識別碼,全名,狀態,群組,成績", "參與者")], ids=["English", "Chinese"]
)
def test_moodles_groups_are_joined_by_name_and_never_by_number(join, first, language):
    roster, ids = worksheet(first, *language), [str(first + n) for n in range(4)]
    teams = {"Blue": ids[:2], "Red": ids[2:]}
    assert join(MOODLE, roster=roster) == teams
    assert join.files["Blue"] == ("Blue_12_assignsubmission_file",)
    assert join.roster[ids[1]] == "Student B"

    assert join(MOODLE, {f"{first}.py": AGENT}, roster=roster) == teams
    assert join.files == {"Blue": (f"{first}.py",), "Red": ("Red_11_assignsubmission_file",)}
    assert join.submissions["Blue"].platform_id == "12"

    copies = zip(["Blue", "Blue", "Red", "Red"], "ABCD", ids, strict=True)
    older = {f"{g}-Student {x}_{id}_assignsubmission_file_/agent.py": AGENT for g, x, id in copies}
    assert join(older, roster=roster) == teams


def test_moodle_changes_a_groups_name_and_translates_its_headings(join):
    export = {"R amp; D 2_5_assignsubmission_file/agent.py": AGENT}
    roster = worksheet(71).replace("Blue", "R & D: 2")
    assert join(export, roster=roster) == {"R & D: 2": ["71", "72"]}
    german = '\ufeffID,"Vollständiger Name",Status\nTeilnehmer/in71,Student A,Abgegeben\n'
    german += "Teilnehmer/in72,Student B,Keine Abgabe"
    join({"Student A_71_assignsubmission_file/agent.py": AGENT}, roster=german)
    assert join.roster == {"71": "Student A", "72": "Student B"}
    blanks = german.replace("Abgegeben", "-").replace("Keine Abgabe", "-")
    alone = {"Student A_71_assignsubmission_file/agent.py": AGENT}
    assert join(alone, roster=blanks) == {"71": ["71"]}
    assert join(alone, roster="ID,Person\n71,Student A\n72,Student B") == {"71": ["71"]}
    anonymous = "Identifier,Status\nParticipant 71,Sent\nParticipant 72,Sent"
    assert join({"Participant_71_assignsubmission_file/agent.py": AGENT}, roster=anonymous)


def test_brightspace_is_joined_by_name(join):
    export = {"41-77 - Student A - Sep 24, 2026 126 PM/agent.py": AGENT}
    roster = "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n"
    roster += "#005,#a,A,Student,#\n#41,#b,B,Student,#\n"
    assert join(export, roster=roster) == {"005": ["005"]}
    with pytest.raises(SpecError, match=r"Student A.*\n.*line 2: 005.*\n.*line 3: 6"):
        join(export, roster=roster.replace("#41,#b,B,", "#6,#b,A,"))


def test_gradescopes_submitters_are_a_team_until_a_later_export_parts_them(join):
    def export(*teams):
        records = (
            f"submission_{n}: {{':submitters': {[{':sid': id} for id in ids]}}}\n"
            for n, ids in enumerate(teams)
        )
        folders = {f"submission_{n}/agent.py": AGENT for n in range(len(teams))}
        return folders | {"submission_metadata.yml": "".join(records)}

    pair = export(["1001", "1002"])
    assert join(pair, {"1002.py": AGENT, "9.py": AGENT})["1001+1002"] == ["1001", "1002"]
    assert join.files["1001+1002"] == ("1002.py",)
    assert list(join(pair, export(["1001"], ["1002"]))) == ["1001", "1002"]
    with pytest.raises(SpecError, match="1001 is in two teams"):
        join(export(["1001", "1003"]), teams=TEAMS)


def test_of_two_partners_uploads_the_later_agent_counts(join):
    both = CANVAS | {"b_1002_7005_agent.py": RESIGNER, "d_1004_7006_report.pdf": ""}
    assert join(both, teams=TEAMS) == PAIRS
    assert join.files == {"Blue": ("b_1002_7005_agent.py",), "Red": ("red_1003_7002_agent.py",)}
    assert "The upload of 1002 counts, and not that of 1001." in join.notices
    assert join({"1001.py": AGENT, "1002/1001.py": AGENT}, teams=TEAMS) == {"Blue": PAIRS["Blue"]}
    with pytest.raises(SpecError, match=r"1001\.py\n  1002\.py\nIt is not known which"):
        join({"1001.py": AGENT, "1002.py": RESIGNER}, teams=TEAMS)


@pytest.mark.parametrize(
    ("export", "tables", "rows"),
    [
        (CANVAS, {"roster": GRADE_BOOK.replace("1003", "1030")}, "1003 .red_1003.*line 6: 1030"),
        (CANVAS, {"teams": f"{TEAMS}Red,1001"}, "1001 is in two teams.*line 2: Blue.*line 4: Red"),
        (CANVAS, {"teams": TEAMS.replace("1003", "1030")}, "no team.*red_1003.*line 4: Red"),
        (
            CANVAS,
            {"teams": TEAMS.replace("1002", "1020"), "roster": GRADE_BOOK},
            "1020 .*teams.csv, line 2.*line 5: 1002",
        ),
        (CANVAS, {"teams": "team,id,user id\nA,1001,1003\nB,1003,1001"}, "line 2: column 2 gives"),
        (CANVAS, {"teams": "team,id\nBlue,1001\n,1002\nRed,1003"}, "line 3: this student has no"),
        (CANVAS, {"teams": "team,id\nA*,1001\nA,1003"}, "cannot tell these teams apart"),
        (
            CANVAS,
            {"teams": "Section,Team,ID\nA,1,1001\nA,1,1002\nB,1,1003\nB,1,1004"},
            "line 5: '1' is a team in two sections",
        ),
        (CANVAS, {"teams": "team,id\n,1001\n,1003"}, "no student is in a team"),
        (CANVAS, {"teams": "1001,Blue\n1003,Red"}, "not clear what column 2 holds"),
        (CANVAS, {"teams": "Section,ID\nT,1001\nT,1003"}, "no column of teams"),
        (CANVAS, {"teams": "Blue,1001,1002\nBlue,1003,1004"}, "line 2: 'Blue' is also"),
        (MOODLE, {"roster": worksheet(11).replace("Red", "Green")}, "these groups.*Red_11"),
        (
            MOODLE,
            {"roster": "Identifier,Name\nParticipant 11,A\nParticipant 12,B"},
            "Blue_12.*line 3",
        ),
        (MOODLE, {"roster": "ID,Name\n11,Student A\n12,Student B"}, "Blue_12.*line 3: 12"),
        (MOODLE, {"roster": "Identifier,Name\nParticipant 71,A"}, "in no row.*Blue_12"),
    ],
    ids=range(16),
)
def test_ids_that_do_not_join_are_shown(join, export, tables, rows):
    with pytest.raises(SpecError, match=f"(?s){rows}"):
        join(export, **tables)


def test_a_student_who_dropped_the_course_is_left_out_and_their_partner_is_not(join):
    roster = GRADE_BOOK.replace('"Student, C",1003,s3,C@example.org,T,\n', "")
    assert list(join(CANVAS, roster=roster, dropped=["1003"])) == ["1001"]
    assert join(CANVAS, roster=roster, teams=TEAMS, dropped=["1003"])["Red"] == ["1004"]
    assert list(join(CANVAS, roster="ID,Name\n1001,A")) == ["1001", "1003"]


@pytest.mark.slow
def test_partners_share_a_mark_and_feedback_and_the_teams_are_stored(terminal):
    (terminal.folder / "export.zip").write_bytes(zipped(MOODLE))
    terminal.write("worksheet.csv", worksheet(11))
    words = ["run", "-g", "coins:n=9", "--reference", "random", "--rounds", 1, "--seed", 1]
    words += ["--submissions", "export.zip"]
    listing = terminal.run(*words, "--roster", "worksheet.csv", "--dry-run").stdout
    assert "11 Student A; 12 Student B" in listing

    terminal.run(*words)
    assert "Red_11_assign" in terminal.refused("report", "--roster", "worksheet.csv")
    terminal.run(*words, "--roster", "worksheet.csv")
    marks = terminal.json("report")["marks"]
    assert [(m["id"], m["team"], m["forfeits"]["crash"] > 0) for m in marks] == [
        ("11", "Blue", False),
        ("12", "Blue", False),
        ("13", "Red", True),
        ("14", "Red", True),
    ]
    assert marks[0]["total"] == marks[1]["total"]
    texts = [(terminal.folder / f"feedback/{m['id']}.txt").read_text() for m in marks]
    assert ["ZeroDivisionError" in text for text in texts] == [False, False, True, True]
    assert "--roster" in terminal.refused(*words, "--tournament", 1)
