"""Text files and Python source, in the encodings that people's programs save them in."""

import hashlib
import subprocess
import sys

import pytest

from plyground_common import text_files
from plyground_common.text_files import decode_text, read_text, using_encoding
from plyground_games import SpecError, load_game, load_game_file, own_games
from support.outside import ROOT

KALAH = (ROOT / "examples/kalah.py").read_text(encoding="utf-8")


def class_list(*names):
    return "Name,Number\n" + "".join(f"{name},{70 + n}\n" for n, name in enumerate(names))


@pytest.fixture(autouse=True)
def notices(monkeypatch):
    """The warnings that are logged about encodings."""
    logged = []
    monkeypatch.setattr(text_files.log, "handle", lambda record: logged.append(record.getMessage()))
    with using_encoding(None):
        yield logged


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_without_a_word(encoding, notices):
    text = class_list("Łucja Żak", "Ольга Орлова")
    assert decode_text(text.replace("\n", "\r\n").encode(encoding), "a.csv") == text
    assert not notices


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Jürgen Weiß", "Hélène Côté"]),
        ("cp1251", ["Ольга Орлова", "Сергей Волков"]),
        ("gb18030", ["王小明", "李国华", "张大为"]),
        ("cp932", ["山田 さくら", "中村 はると"]),
        ("cp949", ["김민준", "이서연"]),
    ],
)
def test_another_encoding_is_detected_and_named_once(tmp_path, notices, encoding, names):
    (path := tmp_path / "a.csv").write_text(class_list(*names), encoding)
    assert read_text(path) == read_text(path) == class_list(*names)
    (notice,) = notices
    assert f"a.csv is not Unicode, and was read as {encoding}" in notice


def test_a_chosen_encoding_lasts_only_for_its_block():
    data = class_list("Łucja Żak").encode("cp1250")
    with using_encoding("cp1250"):
        assert "Łucja" in decode_text(data, "a.csv")
    assert "Łucja" not in decode_text(data, "a.csv")


def test_an_accent_far_down_a_long_file_counts():
    text = "a,b,1-0\n" * 40_000 + "Zoë,b,1-0\n"
    assert decode_text(text.encode(), "long.csv") == text


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"a\0b", b"\xef\xbb\xbfa\xff", b"\xff\xfea"]
)
def test_what_is_not_text_is_refused(data):
    with pytest.raises(SpecError, match=r"book\.pgn is not .* Save it as UTF-8"):
        decode_text(data, "book.pgn")


def test_the_option_names_the_encoding_and_leaves_unicode_alone(terminal, notices):
    (terminal.folder / "old.csv").write_text("Łucja Żak,b,1\n", "cp1250")
    new = terminal.write("new.csv", "b,Łucja Żak,1\n")
    board = terminal.here("rate", terminal.folder / "old.csv", new, "--encoding", "Windows-1250")
    assert {row["agent"] for row in board["standings"]} == {"Łucja Żak", "b"}
    assert not notices
    with pytest.raises(SpecError, match="Unknown encoding 'polish'"):
        terminal.here("rate", new, "--encoding", "polish")


def test_the_option_reaches_the_files_that_a_tournament_file_names(terminal):
    (terminal.folder / "tree.txt").write_text("[łuk: [1, 2], miecz: [3, 4]]", "cp1250")
    terminal.write("book.txt", "łuk\n")
    settings = 'game = "tree:tree.txt"\nopenings = "book.txt"\nagents = ["random", "minimax"]'
    words = ["run", terminal.write("a.toml", settings), "--dry-run", "--db", terminal.db]
    assert "łuk" in terminal.here(*words, "--encoding", "cp1250")["game"]


def test_starting_a_command_does_not_import_the_detector():
    code = "import sys, plyground_cli.app; sys.exit('chardet' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_rules_files_hash_is_that_of_its_text(tmp_path, encoding):
    source = KALAH + "# Zoë\n"
    (path := tmp_path / "rules.py").write_text(source, encoding, newline="\r\n")
    assert load_game_file(path).rules_hash == hashlib.sha256(source.encode()).hexdigest()[:12]


def test_rules_with_a_coding_line_are_found_again_from_their_copy(tmp_path, monkeypatch):
    (path := tmp_path / "rules.py").write_text(f"# coding: cp1250\n{KALAH}# Żak\n", "cp1250")
    spec = load_game_file(path).spec
    monkeypatch.setattr(own_games, "_loaded", {})  # As in another process.
    assert load_game(spec).spec == spec


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_python_that_python_cannot_decode_gets_the_remedy(terminal, encoding):
    remedy = r"Python cannot decode mine\.py\. In your editor, save it as UTF-8"
    terminal.write("class/ann/helper.py", "")
    path = terminal.write_agent("class/ann/mine.py", before="NAME = 'Zoë'")
    path.write_text(path.read_text("utf-8"), encoding)
    with pytest.raises(SpecError, match=remedy):
        load_game_file(path)
    assert "save it as UTF-8" in terminal.refused("agent", "class/ann")
