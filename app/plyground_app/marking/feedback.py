"""Writes a file for each student, which holds nothing of any other's."""

import itertools
import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from sqlalchemy.orm import Session

from plyground.v1.match_pb2 import Match
from plyground.v1.results_pb2 import GetMatchLogsRequest
from plyground_app.events import notify
from plyground_app.marking.sheet import Mark, Sheet
from plyground_app.saving import writing
from plyground_app.submissions.naming import short_hash
from plyground_cli.views.replay import positions
from plyground_common.wording import count, number, printable, quoted
from plyground_games import Mover, SpecError
from plyground_server.messages import SEATS
from plyground_server.queries.marks import Loss
from plyground_server.queries.matches import get_match_logs, matches_by_id

_LAST_LINES = 20
_LOSSES_SHOWN = 10  # To each reference, for each reason.


def write_feedback(session: Session, sheet: Sheet, folder: Path) -> set[Path]:
    _make_folder(folder)
    paths = [folder / name for name in _file_names(sheet)]
    _set_aside([path for path in paths if _is_of_another_tournament(path, sheet)], folder)
    for path, mark in zip(paths, sheet.marks, strict=True):
        with writing(path, is_private=True) as file:
            paragraphs = [*_summary(sheet, mark), *_losses(session, sheet, mark)]
            print(printable("\n\n".join(paragraphs)), file=file)
    return set(paths)


def _file_names(sheet: Sheet) -> Iterator[str]:
    ids = [mark.performance.submission.student for mark in sheet.marks]
    spellings = Counter(id.casefold() for id in ids)  # Some disks ignore case.
    for id in ids:
        name = re.sub(r"[^\w -]", "_", id)
        if name != id or spellings[id.casefold()] > 1:
            name += f"-{short_hash(id)}"
        yield f"{name}.txt"


def _origin(sheet: Sheet) -> str:
    return f"tournament {sheet.tournament}, begun {sheet.begun_at:%Y-%m-%d %X} UTC"


def _is_of_another_tournament(path: Path, sheet: Sheet) -> bool:
    return path.is_file() and _origin(sheet).encode() not in path.read_bytes()


def _set_aside(paths: list[Path], folder: Path) -> None:
    """Moves the files to a new folder beside theirs."""
    if not paths:
        return
    beside = (Path(f"{folder.resolve()}-earlier-{n}") for n in itertools.count(1))
    _make_folder(aside := next(path for path in beside if not path.exists()))
    for path in paths:
        try:
            shutil.move(path, aside)
        except OSError as error:
            raise SpecError(f"Cannot move the earlier {path} aside: {error.strerror}.") from None
    notify(f"Moved {count(len(paths), 'earlier feedback file')} to {aside}.")


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SpecError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def _summary(sheet: Sheet, mark: Mark) -> Iterator[str]:
    submission, version = mark.performance.submission, mark.performance.version
    total = "not known yet" if mark.total is None else number(mark.total)
    luck = "" if mark.margin is None else f", with a margin of luck of {mark.margin:.1f}"
    yield (
        f"{submission.name} ({submission.student})" if submission.name else submission.student
    ) + f"\n{sheet.title}: {total} of {number(sum(sheet.weights.values()))}{luck}"
    yield f"This is from sheet {sheet.number} of {_origin(sheet)}."
    if not version:
        yield f"Nothing could be entered. {submission.problem or 'No submission was found.'}"
    else:
        yield (
            f"{submission.entry or 'Your agent'} was entered. "
            f"Its code hash is {version.code_hash}.\n"
            f"Where results are published under pseudonyms, yours is {mark.performance.pseudonym}."
        )
        yield "\n".join(
            "Against {}, worth {}: {} won, {} drawn, {} lost.".format(
                name, number(weight), *mark.record(name)
            )
            for name, weight in sheet.weights.items()
        )
    if submission.notes:
        yield "\n".join(submission.notes)


def _losses(session: Session, sheet: Sheet, mark: Mark) -> Iterator[str]:
    shown, others = _split(mark.performance.losses)
    seats, told = {loss.match_id: loss.seat for loss in shown}, set[str]()
    for match in matches_by_id(session, sheet.tournament, list(seats)):
        lines = list(_account(match, seat := seats[match.id]))
        for log in get_match_logs(session, GetMatchLogsRequest(id=match.id)).logs:
            if log.seat != SEATS[seat]:
                continue
            if log.output:
                last = "\n".join(log.output.splitlines()[-_LAST_LINES:])
                lines.append(quoted("It last printed:", last))
            if log.traceback:
                is_new = log.traceback not in told
                lines.append(
                    quoted("It failed:", log.traceback) if is_new else "It failed as above."
                )
                told.add(log.traceback)
        yield "\n".join(lines)
    if others:
        ids = ", ".join(str(loss.match_id) for loss in others)
        yield textwrap.fill(f"It lost {count(len(others), 'more match', 'more matches')}: {ids}.")


def _split(losses: Iterable[Loss]) -> tuple[list[Loss], list[Loss]]:
    """Divides the losses into those to show in full and the others."""
    shown, others, seen = [], [], Counter[object]()
    for loss in losses:
        seen[kind := (loss.reference, loss.reason)] += 1
        if seen[kind] <= _LOSSES_SHOWN:
            shown.append(loss)
        else:
            others.append(loss)
    return shown, others


def _account(match: Match, seat: Mover) -> Iterator[str]:
    opponent = (match.second, match.first)[seat]
    yield f"Match {match.id}: lost to {opponent}, from the {seat.name.lower()} seat."
    if match.outcome.detail:
        yield match.outcome.detail
    if match.moves:
        opening = f" (the first {match.opening_plies} were given)" * bool(match.opening_plies)
        yield f"Moves{opening}: {' '.join(move.text for move in match.moves)}"
        yield textwrap.indent(positions(match)[-1], "  ")
