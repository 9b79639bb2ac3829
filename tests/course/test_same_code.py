"""The sheet notes the same code, however it was saved, and never what the course handed out."""

from plyground_app.marking.same_code import digests_of, same_code_groups
from support.classes import zipped

AGENT = "import tactics\n\ndef choose(turn):\n    return tactics.best(turn, '#1')\n"
TACTICS = "def best(turn, mark):\n    return turn.moves[0]\n"
STARTER = "def helper():\n    return 0\n"


def groups(given=(), **submissions):
    digests = {name: digests_of(zipped(files), set(given)) for name, files in submissions.items()}
    return same_code_groups(digests)


def test_names_comments_and_line_endings_make_no_difference_and_a_changed_string_does():
    commented = '"""My own work."""\n# It\'s mine.\n' + AGENT.replace("\n\n", "  # Help.\n\n\n")
    resaved = commented.replace("tactics", "plans").replace("\n", "\r\n").encode("utf-8-sig")
    assert groups(
        a={"agent.py": AGENT, "tactics.py": TACTICS},
        b={"player.py": resaved, "plans.py": TACTICS.replace("    ", "\t"), "README.md": "Mine."},
        c={"agent.py": AGENT.replace("#1", "#2"), "tactics.py": TACTICS},
        d={"bot.c": 'int main() { puts("// a"); } // One.\n'},
        e={"main.c": '/* Two. */\nint main()\n{\n  puts("// a");\n}\n'},
        f={"bot.c": 'int main() { puts("// b"); }'},
        g={"agent.py": "# Nothing yet."},
        h={"agent.py": ""},
    ) == [["a", "b"], ["d", "e"]]


def test_what_the_course_handed_out_neither_makes_nor_hides_a_likeness():
    others = {f"s{n}": {"agent.py": f"depth = {n}", "util.py": STARTER} for n in range(3)}
    assert groups(
        given=["referee/board.py"],
        a={"agent.py": TACTICS, "util.py": STARTER, "referee/board.py": "SIZE = 8"},
        b={"agent.py": TACTICS},
        **others,
    ) == [["a", "b"]]


def test_text_that_never_closes_a_string_or_a_comment_is_read_once():
    for name, opening in [
        ("a.py", "'''x\n\"\"\"\\"),
        ("a.py", "'\\"),
        ("a.py", " "),
        ("a.c", "/* "),
    ]:
        assert len(digests_of(zipped({name: "x" + opening * 200_000}), set())) == 1
