"""Rates the results in files."""

from collections.abc import Sequence
from pathlib import Path

from plyground_app.events import notify, warn
from plyground_app.inputs.table_files import without_file_marks
from plyground_app.result_files.collector import ResultCollector
from plyground_app.result_files.pgn import looks_like_pgn, read_pgn
from plyground_app.result_files.settings import RateSettings
from plyground_app.result_files.tables import read_table
from plyground_common.errors import SpecError
from plyground_common.text_files import read_text
from plyground_common.wording import brief, count
from plyground_server.identity import Version
from plyground_server.ratings.elo import fit_ratings
from plyground_server.ratings.scale import DEFAULT_PRIOR, Method
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.rated import find_anchor, leaderboard_of


def rate_files(paths: Sequence[Path], settings: RateSettings) -> Leaderboard:
    anchor, anchor_elo = settings.anchor_and_elo()
    collector = ResultCollector()
    for path in paths:
        _read(path, collector)
    if collector.unrated:
        unrated = count(collector.unrated, "match", "matches")
        notify(f"Left out {unrated} with no result, or with 0-0.")
    players, evidence = collector.evidence()
    if not evidence.matches:
        raise SpecError(f"There is no finished match in {', '.join(map(str, paths))}.")
    _warn_of_similar_names(players)
    # In other programs' files, the `game` column may only number or name the matches.
    games = sorted(game for game in collector.games if game[:1].isalpha())
    if 1 < len(games) < evidence.matches / 2:
        warn(f"these matches are of several games, rated as one: {brief(', '.join(games))}.")

    by_id = {player.id: player for player in players}
    prior = DEFAULT_PRIOR if settings.prior is None else settings.prior
    anchor_id = find_anchor(anchor, by_id) if anchor else None
    method = Method(prior, settings.first_move_advantage, anchor_id, anchor_elo)
    ratings = fit_ratings({player.id: player.agent for player in players}, evidence, method)
    return leaderboard_of(ratings, by_id, anchor_id)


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
