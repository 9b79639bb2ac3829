"""A file that a user asks for is written whole, and an export's settings are checked first."""

import os
import stat

import pytest

from plyground_app.result_files.settings import ExportSettings
from plyground_app.saving import writing
from plyground_common.errors import SpecError


def test_a_failure_leaves_the_earlier_file_and_no_draft(tmp_path):
    (path := tmp_path / "a.txt").write_text("earlier")
    with pytest.raises(ZeroDivisionError), writing(path) as stream:
        stream.write(str(1 / 0))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_link_is_followed_and_a_private_file_is_its_owners_alone(tmp_path):
    (link := tmp_path / "link").symlink_to("target")
    with writing(link, is_private=True) as stream:
        stream.write("marks")
    assert link.is_symlink()
    assert (link.read_text(), stat.S_IMODE(link.stat().st_mode)) == ("marks", 0o600)


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows has no pipes in folders.")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with writing(pipe) as stream:
            stream.write("text")
        assert reader.read() == b"text"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"tournament": 1, "all": True}, "Give only one of"),
        ({"site": "site", "format": "csv"}, "--site reads a database"),
        ({"pseudonyms": False, "server": "localhost:1"}, "chooses its own pseudonyms"),
        ({"review": True}, "--review is for a site"),
        ({"output": "a.txt"}, "End the file's name with"),
        ({"format": "xml"}, "'jsonl', 'csv' or 'pgn'"),
    ],
)
def test_export_settings_that_do_not_go_together_are_refused(values, message):
    with pytest.raises(SpecError, match=message):
        ExportSettings.of(**values)


def test_an_exports_format_is_read_in_any_case():
    assert ExportSettings.of(output="a.PGN").file_format == "pgn"
    assert ExportSettings.of(output="a.pgn", format="CSV").file_format == "csv"
