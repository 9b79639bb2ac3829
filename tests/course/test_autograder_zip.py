"""What `init --autograder` packs and refuses. tests/delivery runs the zip in a container."""

import json
import zipfile
from dataclasses import replace

import pytest

from plyground_app.autograding.course import Course
from plyground_app.autograding.marking import mark
from plyground_app.autograding.packing import write_autograder
from plyground_app.autograding.settings import AutograderSettings
from plyground_common.errors import SpecError

CLASS = 'game = "tictactoe"\nseed = "not for students to see"\n'


def pack(terminal, settings, **options):
    file = terminal.write("course/class.toml", settings)
    path = terminal.folder / "autograder.zip"
    write_autograder(path, AutograderSettings.of(autograder=file, **options))
    return path


def test_the_zip_holds_what_marking_needs_and_nothing_of_the_class(terminal):
    terminal.write_agent("private/model.py", before="import tactics")
    for name in ("private/tactics.py", "private/exam.py", "course/roster.csv", "course/in/1001.py"):
        terminal.write(name, "")
    terminal.write("course/book.txt", "a1\n")
    more = 'references = ["../private/model.py"]\nopenings = "book.txt"\n'
    terminal.write("course/class.toml", f'{CLASS}{more}roster = "roster.csv"\nsubmissions = "in"')
    with zipfile.ZipFile(terminal.folder / "autograder.zip", "w") as earlier:
        earlier.writestr("stopped.json", "")
    done = terminal.run("init", "--autograder", "course/class.toml", "--package", "pytest")
    assert "plays 500 matches" in done.stderr
    assert "must average under 1.1 s" in done.stderr

    with zipfile.ZipFile(terminal.folder / "autograder.zip") as archive:
        files = [name for name in archive.namelist() if not name.endswith("/")]
        assert [name for name in files if "/" in name] == [
            "course/private/model.py",
            "course/private/tactics.py",
        ]
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert json.loads(archive.read("course.json"))["values"] == {
            "game": "tictactoe",
            "seed": "not for students to see",
            "references": ["../private/model.py"],
            "openings": ["a1"],
        }
        assert archive.read("requirements.txt").decode().split()[-1] == "pytest"
        pins = dict(line.split("==") for line in archive.read("constraints.txt").decode().split())
    assert pins["pytest"] == pytest.__version__
    assert "pluggy" in pins
    assert "plyground" not in pins


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('game = "coins"\nreferences = ["random"]', r'first line.*\nseed = "\w{32}"'),
        (CLASS, "has no references"),
        (CLASS + 'references = ["random"]\nenv = ["PATH"]', "will not have your PATH"),
        (CLASS + 'references = ["remote:far"]', "cannot hold the reference far"),
        (CLASS + "references = ['HERE/model.py']", "cannot hold model.* starts from the TOML"),
    ],
)
def test_a_course_that_would_be_marked_differently_is_refused(terminal, settings, message):
    terminal.write_agent("model.py")
    with pytest.raises(SpecError, match=message):
        pack(terminal, settings.replace("HERE", str(terminal.folder)))
    assert not (terminal.folder / "autograder.zip").exists()


def test_another_autograder_is_not_replaced(terminal):
    with zipfile.ZipFile(terminal.folder / "autograder.zip", "w") as archive:
        archive.writestr("setup.sh", "")
    with pytest.raises(SpecError, match="is there already"):
        pack(terminal, CLASS + 'references = ["random"]')


@pytest.mark.skipif("sys.platform != 'linux'")
def test_a_zero_says_whether_it_is_the_students_mark(terminal):
    source, submission = terminal.folder / "source", terminal.folder / "submission"
    with zipfile.ZipFile(pack(terminal, CLASS + 'references = ["random"]')) as archive:
        archive.extractall(source)

    terminal.write("submission/notes.txt", "I forgot my code.")
    assert "cannot be entered" in mark(source, submission)["output"]

    terminal.write_agent("submission/agent.py", "time.sleep(60)")
    replace(Course.read(source), seconds=1).write(source)
    results = mark(source, submission)
    assert "500 matches did not end within 1 second" in results["output"]
    assert "is not your mark" in results["output"]


@pytest.mark.slow
@pytest.mark.skipif("sys.platform != 'linux'")
def test_a_student_sees_no_seed_and_no_name_that_only_the_container_has(terminal):
    source, submission = terminal.folder / "source", terminal.folder / "submission"
    with zipfile.ZipFile(pack(terminal, CLASS + 'references = ["random"]\nrounds = 1')) as archive:
        archive.extractall(source)
    terminal.write_agent("submission/agent.py")
    output = mark(source, submission)["output"]
    assert output.startswith("tictactoe: ")
    for hidden in ("not for students", "submission_1", "pseudonym"):
        assert hidden not in output


def test_a_shipped_adapter_is_named_and_not_copied(terminal):
    terminal.write("course/model.py", "def policy(observation):\n    return 0\n")
    more = 'adapter = "pettingzoo"\nreferences = ["model.py:adapter=pettingzoo"]'
    with zipfile.ZipFile(pack(terminal, CLASS + more)) as archive:
        assert [name for name in archive.namelist() if name.endswith(".py")] == ["course/model.py"]
        assert json.loads(archive.read("course.json"))["values"]["adapter"] == "pettingzoo"
