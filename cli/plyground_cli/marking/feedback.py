"""Writes a file for each student, which holds nothing of any other's."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy.orm import Session

from plyground.v1.match_pb2 import Match
from plyground.v1.results_pb2 import GetMatchLogsRequest
from plyground_cli.marking.naming import short_hash
from plyground_cli.marking.sheet import Mark, Sheet
from plyground_cli.output import printable
from plyground_cli.saving import writing
from plyground_cli.views.replay import positions, quoted
from plyground_games import Mover, SpecError
from plyground_games.wording import number
from plyground_server.messages import SEATS
from plyground_server.queries.matches import get_match_logs, matches_by_id

_LAST_LINES = 20


def write_feedback(session: Session, sheet: Sheet, folder: Path) -> set[Path]:
    _make_folder(folder)
    written = set()
    ids = [mark.performance.submission.student for mark in sheet.marks]
    spellings = Counter(id.casefold() for id in ids)  # Some disks ignore case.
    for id, mark in zip(ids, sheet.marks, strict=True):
        name = re.sub(r"[^\w -]", "_", id)
        name += f"-{short_hash(id)}" * (name != id or spellings[id.casefold()] > 1)
        written.add(path := folder / f"{name}.txt")
        with writing(path, is_private=True) as file:
            paragraphs = [*_summary(sheet, mark), *_losses(session, sheet, mark)]
            print(printable("\n\n".join(paragraphs)), file=file)
    return written


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SpecError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def _summary(sheet: Sheet, mark: Mark) -> Iterator[str]:
    submission, version = mark.performance.submission, mark.performance.version
    total = "not known yet" if mark.total is None else number(mark.total)
    yield (
        f"{submission.name} ({submission.student})" if submission.name else submission.student
    ) + f"\n{sheet.title}: {total} of {number(sum(sheet.weights.values()))}"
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
    seats, told = dict(mark.performance.losses), set[str]()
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


def _account(match: Match, seat: Mover) -> Iterator[str]:
    opponent = (match.second, match.first)[seat]
    yield f"Match {match.id}: lost to {opponent}, from the {seat.name.lower()} seat."
    if match.outcome.detail:
        yield match.outcome.detail
    if match.moves:
        opening = f" (the first {match.opening_plies} were given)" * bool(match.opening_plies)
        yield f"Moves{opening}: {' '.join(move.text for move in match.moves)}"
        yield textwrap.indent(positions(match)[-1], "  ")
