"""Seeded property tests: what is written is read back, and any other text gets a message."""

import contextlib
import csv
import io
import re
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground_agents.builtin import BUILT_IN
from plyground_agents.spec.parsing import parse_agent
from plyground_app.marking.roster import read_roster
from plyground_app.result_files.collector import ResultCollector
from plyground_app.result_files.tables import read_table
from plyground_app.submissions.archives import split_path
from plyground_app.submissions.file_names import (
    original_name,
    parse_plain_name,
)
from plyground_app.submissions.ids import as_id, natural_order
from plyground_app.submissions.naming import parse_platform_names
from plyground_common.options import parse_duration, parse_size
from plyground_games import Mover, SpecError, load_game
from plyground_games.trees.notation import Fork, Notation, read_notation
from plyground_server.identity import checked_name


def pieced(*pieces, most=20):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def as_csv(rows, separator, quoting):
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows(rows)
    return text.getvalue().replace("\r\n", "\n")


@st.composite
def forks(draw, depth=0):
    if depth == 3 or (depth and draw(st.booleans())):
        utility = draw(st.integers(-99, 99)) / draw(st.sampled_from([1, 4]))
        return Fork(Mover.NOBODY, utilities=(utility, 0 - utility))
    mover = draw(st.sampled_from([Mover.FIRST, Mover.SECOND, Mover.CHANCE]))
    names = st.sampled_from(["1", "2", "3", "07", "a", "max", "0.4", "0.6", "0.25"])
    labels = draw(st.lists(names, min_size=1, max_size=3, unique=True))
    shares = dict.fromkeys(labels, Fraction(1, len(labels))) if mover is Mover.CHANCE else {}
    return Fork(mover, {label: draw(forks(depth + 1)) for label in labels}, shares)


def shape(fork):
    branches = [(label, shape(branch)) for label, branch in fork.branches.items()]
    return fork.mover, fork.utilities, fork.probabilities, branches


@given(forks())
def test_a_tree_is_read_as_it_was_written(root):
    assert shape(read_notation(str(Notation(root, {}, False, 2))).root) == shape(root)


@given(
    st.lists(st.tuples(st.integers(-99, 99), st.integers(0, 99)), min_size=2, max_size=5),
    st.sampled_from([";", "; ", " ", ", ", "\n", ",\n"]),
)
def test_leaves_with_decimal_commas_are_never_taken_for_twice_as_many(leaves, separator):
    text = separator.join(f"{whole},{fraction}" for whole, fraction in leaves)
    with pytest.raises(SpecError, match="may be one number or two"):
        read_notation(f"[{text}]")


@given(pieced(*'[[]](),,;: \n"#', "3", "0.5", "1/2", "1e-99", "9" * 39, "chance", "a", "total="))
def test_any_pieces_make_a_tree_or_an_error_with_a_place(text):
    try:
        written = str(read_notation(f"[{text}]"))
    except SpecError as error:
        assert re.match(r"Line \d+, column \d+: ", str(error))  # noqa: PT017
    else:
        assert str(read_notation(written)) == written


NAMES = pieced("Ann", "Żak", "O'Hara", ", ", " ", '"', ";", "-", most=4).map(
    lambda middle: " ".join(f"A{middle}z".split())
)
CLASSES = st.dictionaries(st.integers(100, 999).map(str), NAMES, min_size=2, max_size=6)
STYLES = st.tuples(st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
TABLE_PIECES = (*',,;\t"#\n\n ', "1", "0", "0,5", "31", "a", "b", "ID", "Name", "#N/A", "1-0")


@pytest.fixture(scope="module")
def read_class(tmp_path_factory):
    path = tmp_path_factory.mktemp("roster") / "class.csv"

    def read(text, students):
        path.write_text(text, encoding="utf-8")
        return read_roster(path, students)

    return read


@given(CLASSES, STYLES, st.permutations(range(3)))
def test_a_roster_is_read_as_it_was_written(read_class, names, style, order):
    rows = [("ID", "Name", "#"), *((id, name, 1) for id, name in names.items())]
    text = as_csv([[row[column] for column in order] for row in rows], *style)
    assert read_class(text, [max(names)]) == names


@given(st.lists(st.tuples(st.integers(0, 70), st.sampled_from('",#')), min_size=1, max_size=2))
def test_stray_signs_never_lose_a_student_silently(read_class, strays):
    body = "".join(f"{id},Ann Lee,x\n" for id in range(11, 16))
    for place, sign in strays:
        body = body[:place] + sign + body[place:]
    with contextlib.suppress(SpecError):
        assert len(read_class(f"ID,Name,Group\n10,Bo Ray,y\n{body}", ["10"])) == 6


@given(pieced(*TABLE_PIECES, most=30))
def test_any_text_is_a_roster_or_an_error(read_class, text):
    with contextlib.suppress(SpecError):
        assert all(read_class(text, ["31", "a"]))


@given(st.lists(st.tuples(NAMES, st.sampled_from(["1-0", "0,5", "0"])), min_size=1), STYLES)
def test_results_are_read_as_they_were_written(matches, style):
    rows = [("Black", "Result", "White"), *(("b", result, name) for name, result in matches)]
    read_table(as_csv(rows, *style), collector := ResultCollector())
    players, evidence = collector.evidence()
    rows = evidence.comparisons
    found = zip((players[first].agent for first in rows.one), rows.score, strict=True)
    scores = {"1-0": 1, "0,5": 0.5, "0": 0}
    assert Counter(found) == Counter((name, scores[result]) for name, result in matches)


@given(pieced(*TABLE_PIECES, most=30))
def test_any_rows_are_results_or_an_error_with_a_line(text):
    try:
        read_table(f"first,second,result,score\n{text}", ResultCollector())
    except SpecError as error:
        assert re.match(r"line \d+: ", str(error))  # noqa: PT017


VALUES = pieced(*"0159.-e =,", "9" * 320, "nan", "inf", "ms", "GB", "yes", "²", "\0", most=4)


@given(st.integers(0, 10**5), st.sampled_from(["", " "]))
def test_a_duration_or_a_size_is_its_number_times_its_unit(number, gap):
    assert parse_duration(f"{number}{gap}M") == 60 * number == 60 * parse_duration(f"{number}.")
    assert parse_size(f"{number}.5{gap}MiB") == number * 2**20 + 2**19


@given(VALUES, st.sampled_from([parse_duration, parse_size]))
def test_any_text_is_a_finite_amount_or_an_error(text, parse):
    with contextlib.suppress(SpecError):
        assert 0 <= parse(text) < 2**63


@given(st.sampled_from(["coins:n", "pig:goal", "connect4:width", "random-tree:chance"]), VALUES)
def test_any_parameter_gives_a_game_that_its_spec_names_or_an_error(start, value):
    try:
        game = load_game(f"{start}={value}")
    except SpecError:
        return
    assert load_game(game.spec) == game


@given(
    pieced("a", "=", "@", "~", "/", "'", "cmd:", "remote:", most=2),
    st.sampled_from(list(BUILT_IN)),
    st.sampled_from(["depth", "time", "nodes", "epsilon", "eval"]),
    VALUES,
)
def test_any_text_is_an_agent_or_an_error(start, kind, key, value):
    with contextlib.suppress(SpecError):
        parse_agent(f"{start}{kind}:{key}={value}")


FILE_NAMES = pieced(
    *"__/\\. \0\n@é", "12", "9" * 5000, "a", "..", "LATE", "(1)", "-1", ".py", ".zip",
    "_assignsubmission_file", "\udc80",
)  # fmt: skip


@given(FILE_NAMES)
def test_a_members_name_becomes_printable_parts(name):
    for part in split_path(name):
        assert part.isprintable()
        assert len(part) < 1000
        assert part not in ("", ".")
        assert not set(part) & set("/\\")


@given(st.lists(FILE_NAMES.map(split_path).filter(bool), max_size=4))
def test_any_files_owner_has_an_id_that_can_name_an_agent(paths):
    places = [
        *parse_platform_names({parts[0] for parts in paths}).values(),
        *map(parse_plain_name, paths),
    ]
    ids = [place.student for place in places if place]
    for id in sorted(ids, key=natural_order):
        assert checked_name(id) == as_id(id) == id


@given(st.text("abc", min_size=1), st.integers(1, 10**9), st.booleans(), st.integers(1, 99))
def test_a_platforms_name_gives_back_its_student_and_file(name, id, is_late, copy):
    canvas = f"{name}_{'LATE_' * is_late}{id}_77_my_1_2_agent-{copy}.py"
    moodle = f"{name}_{id}_assignsubmission_file_my_1_2_agent ({copy}).py"
    for upload in (canvas, moodle):
        place = parse_platform_names([upload])[upload]
        assert (place.student, place.name) == (str(id), name)
        assert place.is_late == (is_late and upload == canvas)
        assert original_name(place.path[0]) == "my_1_2_agent.py"
