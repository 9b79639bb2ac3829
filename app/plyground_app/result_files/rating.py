"""Rates the results in files."""

from collections.abc import Sequence
from pathlib import Path

from plyground.v1.results_pb2 import GetLeaderboardResponse
from plyground_app.events import notify, warn
from plyground_app.inputs.table_files import without_file_marks
from plyground_app.reading.settings import RatingSettings
from plyground_app.result_files.collector import ResultCollector
from plyground_app.result_files.pgn import looks_like_pgn, read_pgn
from plyground_app.result_files.tables import read_table
from plyground_common.errors import SpecError
from plyground_common.text_files import read_text
from plyground_common.wording import brief, count
from plyground_server.identity import Version
from plyground_server.leaderboards import find_anchor, leaderboard_of
from plyground_server.ratings.elo import fit_ratings
from plyground_server.ratings.scale import DEFAULT_PRIOR, Method


def rate_files(
    paths: Sequence[Path], options: RatingSettings, advantage: float | None
) -> GetLeaderboardResponse:
    anchor, anchor_elo = options.anchor_and_elo()
    collector = ResultCollector()
    for path in paths:
        _read(path, collector)
    if collector.unrated:
        notify(
            f"Left out {count(collector.unrated, 'match', 'matches')} with no result, or with 0-0."
        )
    players, evidence = collector.evidence()
    if not evidence.count.size:
        raise SpecError(f"There is no finished match in {', '.join(map(str, paths))}.")
    _warn_of_similar_names(players)
    # In other people's files a `game` may be a match's number.
    games = sorted(game for game in collector.games if game[:1].isalpha())
    if 1 < len(games) < evidence.count.size / 2:
        warn(f"these matches are of several games, rated as one: {brief(', '.join(games))}.")

    by_id = {player.id: player for player in players}
    prior = DEFAULT_PRIOR if options.prior is None else options.prior
    method = Method(prior, advantage, find_anchor(anchor, by_id) if anchor else None, anchor_elo)
    ratings = fit_ratings({player.id: player.agent for player in players}, evidence, method)
    return leaderboard_of(ratings, by_id, method.anchor)


def _read(path: Path, collector: ResultCollector) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SpecError(f"{path} is a workbook. Save its sheet as CSV.")
    text = without_file_marks(read_text(path)).rstrip()
    if text.lstrip().startswith(('{"', "[\n  {")):
        raise SpecError(f"{path} is JSON. Export it as CSV or PGN.")
    read = read_pgn if looks_like_pgn(text) or path.suffix.lower() == ".pgn" else read_table
    try:
        read(text, collector)
    except SpecError as error:
        raise SpecError(f"{path}, {error}") from None


def _warn_of_similar_names(players: Sequence[Version]) -> None:
    spellings: dict[str, str] = {}
    for player in players:
        if (earlier := spellings.setdefault(player.agent.casefold(), player.agent)) != player.agent:
            warn(f"{earlier} and {player.agent} differ only in case, and are rated separately.")
