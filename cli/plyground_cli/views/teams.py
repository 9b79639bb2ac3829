"""A team's own view of its agent: its place, versions, uploads and matches."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from plyground_agents.transport.wire import Address
from plyground_app.entering.packing import Package
from plyground_app.reading.settings import server_options
from plyground_common.documents import Document, Table
from plyground_common.times import written_time
from plyground_common.wording import count, listed, quoted, size_in_words
from plyground_server.records import UploadState
from plyground_server.results.teams import Challenge, Team, TeamMatch, TeamVersion, Upload

_UPLOADS_SHOWN = 5


def describe_receipt(package: Package, upload: Upload) -> str:
    files = f"{count(len(package.files), 'file')}, " if package.files else ""
    sent = f"{package.path} ({files}{size_in_words(upload.size)})"
    return f"The referee has {sent}, as upload {upload.id} of {upload.team}."


def verdict_document(upload: Upload) -> Document:
    if upload.state is UploadState.FAILED:
        return [quoted(f"Upload {upload.id} failed:", upload.report)]
    notes = [quoted("Notes:", upload.report)] if upload.report else []
    return [*notes, f"Entered {upload.team}@{upload.version}."]


def team_document(team: Team, losses: Sequence[TeamMatch]) -> Document:
    yield from _describe_team(team)
    if team.versions:
        yield "\nVersions"
        yield _versions_table(team.versions)
    if team.uploads:
        yield "\nLatest uploads"
        yield _uploads_table(team.uploads[:_UPLOADS_SHOWN])
        verdicts = [upload for upload in team.uploads if upload.state.is_final]
        if verdicts and verdicts[0].state is UploadState.FAILED:
            yield from verdict_document(verdicts[0])
    if team.challenges:
        yield "\nLatest challenge"
        yield from challenge_document(team.challenges[0])
    if losses:
        yield "\nLatest losses"
        yield matches_table(losses)


def challenge_document(challenge: Challenge) -> Document:
    if challenge.matches:
        yield matches_table(challenge.matches)
    if not challenge.is_over:
        yield f"The challenge against {listed(challenge.opponents)} is still in play."
    elif not challenge.matches:
        yield f"The challenge against {listed(challenge.opponents)} ended with no match played."


def matches_table(matches: Sequence[TeamMatch]) -> Table:
    rows = [
        [m.id, listed(m.opponents), m.seat, _result(m), m.version, written_time(m.ended_at)]
        for m in matches
    ]
    return Table([">Match", "Against", "Your seat", "Result", "Version", "Ended"], rows)


def how_to_study(match: TeamMatch, address: Address) -> str:
    options = server_options(address)
    advice = f"\nFor a match's moves and your log: plyground replay {match.id} {options}"
    if len(match.opponents) == 1:
        advice += f"\nIf seats take turns, to grade moves: plyground review {match.id} {options}"
    return advice


def _describe_team(team: Team) -> Iterator[str]:
    quota = team.quota
    game = f" at {team.game}" if team.game else ""
    place = "Withdrawn" if team.is_withdrawn else team.describe_place(datetime.now(UTC))
    yield f"{team.name}{game}: {place}."
    if team.shown_name != team.name:
        yield f"Others see it as {team.shown_name}."
    if team.final:
        yield f"It is in tournament {team.final} too, which came after the ladder."
    members = [f"{each.title} (owner)" if each.is_owner else each.title for each in team.members]
    yield f"Members: {listed(members)}."
    if quota.deadline:
        extension = ", by an extension" if quota.has_extension else ""
        yield f"Deadline: {written_time(quota.deadline)}{extension}."
    yield (
        f"Used: {quota.uploads_today} of {quota.uploads_per_day} uploads a day, "
        f"{size_in_words(quota.disk_used)} of {size_in_words(quota.team_disk)} of disk, "
        f"{quota.challenges_this_hour} of {quota.challenges_per_hour} challenges an hour."
    )
    if team.upload_refusal:
        yield f"You cannot upload now. {team.upload_refusal}"


def _versions_table(versions: Sequence[TeamVersion]) -> Table:
    rows = [
        [
            f"{each.version} (plays)" if each.is_current else each.version,
            each.upload_id or "",
            "" if each.elo is None else round(each.elo),
            each.interval,
            *(each.wins, each.draws, each.losses),
        ]
        for each in versions
    ]
    return Table(["Version", ">Upload", ">Elo", "95% interval", ">Won", ">Drawn", ">Lost"], rows)


def _uploads_table(uploads: Sequence[Upload]) -> Table:
    rows = [[u.id, u.file_name, u.state, written_time(u.created_at)] for u in uploads]
    return Table([">Upload", "File", "State", "Sent"], rows)


def _result(match: TeamMatch) -> str:
    notes = [match.forfeit] if match.forfeit else []
    if not match.is_rated:
        notes.append("unrated")
    return f"{match.result} ({', '.join(notes)})" if notes else match.result
