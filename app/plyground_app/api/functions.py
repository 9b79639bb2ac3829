"""The functions of `import plyground`. Their keywords are the settings' names."""

import contextlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plyground_agents.analysis.solution import AgentSolution, Solution
from plyground_app.analysis import solutions, trees
from plyground_app.analysis.settings import PositionSettings, TreeSettings
from plyground_app.api.agent_files import AgentLike, Agents, agent_text, agent_texts
from plyground_app.api.background import run_to_end
from plyground_app.api.calls import api_call
from plyground_app.api.results import Results, RunResult, Selection
from plyground_app.checking.agents import check_agents
from plyground_app.checking.findings import AgentCheck
from plyground_app.checking.requests import read_request
from plyground_app.checking.rules import RulesCheck, check_rules
from plyground_app.events import warn
from plyground_app.hosting.settings import HostSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.reading.settings import SourceSettings, usual_db
from plyground_app.reading.sources import open_source
from plyground_app.tournaments.comparisons import ComparisonResult
from plyground_app.tournaments.plan import plan_of, planned
from plyground_app.tournaments.playing import Played, play
from plyground_app.tournaments.settings import ComparisonSettings, RunSettings
from plyground_common.errors import HostError, SpecError, unknown
from plyground_common.errors import PlygroundError as PlygroundError
from plyground_common.settings import Settings
from plyground_common.wording import brief
from plyground_games import Game

GameLike = str | os.PathLike[str] | Game[Any]
PathLike = str | os.PathLike[str]


class _TemporaryHosting(HostSettings):
    is_temporary = True


def run(
    game: GameLike | None = None,
    agents: Agents | None = None,
    *,
    references: Agents | None = None,
    file: PathLike | None = None,
    tournament: int | None = None,
    **settings: Any,
) -> RunResult:
    """Play any `schedule`, or with `references` a gauntlet, as `plyground run` does.

    An agent is a subclass of `Agent`, an instance of one, or a name as on the command line. Give
    them as a list, or as a dict by name. `file` is a tournament's TOML file. For a class,
    `tournament` is the id of an earlier run to continue. The results are kept only if `db` names
    a database.
    """
    with contextlib.ExitStack() as cleanup, _call(settings) as folder:
        hosting = _take_hosting(settings, RunSettings, cleanup)
        asked = RunSettings.from_file(
            Path(str(file)) if file else None,
            game=_game_text(game),
            agents=None if agents is None else agent_texts(agents, folder, game),
            references=None if references is None else agent_texts(references, folder, game),
            **settings,
        )
        continues = Selection.of(tournament=tournament).tournament
        if continues and not asked.submissions:
            raise SpecError("`tournament=` continues a class, so it needs `submissions=`.")
        if asked.seeding and hosting.is_temporary:
            raise SpecError("`seeding=` names a stored tournament, so it needs `db=`.")
        with planned(asked, hosting.db) as plan:
            played = run_to_end(play(plan, hosting, continues))
        _report(played, "See result.match({0}).detail and result.logs({0}).")
        assert played.leaderboard
        result = RunResult(
            played.leaderboard,
            played.sheet,
            _results_in(hosting.db),
            played.payoffs,
            played.remarks,
        )
        weakref.finalize(result, cleanup.pop_all().close)  # It reads the database when asked to.
        return result


def compare(
    agent: AgentLike, reference: AgentLike, *, game: GameLike | None = None, **settings: Any
) -> ComparisonResult:
    """Play until it is clear whether `agent` is stronger than `reference`."""
    with contextlib.ExitStack() as cleanup, _call(settings) as folder:
        hosting = _take_hosting(settings, ComparisonSettings, cleanup)
        entrants = {
            "agents": [agent_text(agent, folder, game)],
            "references": [agent_text(reference, folder, game)],
        }
        asked = ComparisonSettings.of(**settings | entrants, game=_game_text(game))
        played = run_to_end(play(plan_of(asked), hosting))
        _report(played, "plyground.check shows more.")
        assert played.comparison
        return played.comparison


def check(
    agent: AgentLike | None = None, *, game: GameLike | None = None, **settings: Any
) -> AgentCheck | RulesCheck:
    """Play an agent briefly from every seat, or with no agent check a game's rules.

    With `search="alphabeta:depth=3"`, hold the agent to that search.
    """
    with _call(settings) as folder:
        names = [] if agent is None else [agent_text(agent, folder, game)]
        asked = read_request(names, settings | {"game": _game_text(game)})
        if asked.submissions or len(asked.agents) > 1:
            raise SpecError("This checks one agent. For a class, use the command: plyground check.")
        if not asked.agents:
            return check_rules(str(asked.game))
        (found,) = run_to_end(check_agents(asked, students=[]))
        return found


def open(db: PathLike | None = None, **settings: Any) -> Results:
    """Read the results in a database, or with `server="HOST:PORT"` those of a referee."""
    with api_call():
        source = SourceSettings.of(db=db, **settings)
        with open_source(source):  # A wrong name must fail here.
            pass
    return Results(source) if source.server else _results_in(source.db or usual_db())


def solve(game: GameLike, **settings: Any) -> Solution | AgentSolution:
    """Find a position's value and every best move, as `plyground solve` does."""
    with _call(settings) as folder:
        rules = _loaded(game)
        return solutions.solve(rules, PositionSettings.of(**_as_texts(settings, folder, rules)))


def tree(game: GameLike, **settings: Any) -> trees.SearchTree:
    """Trace a search, as `plyground tree` does. A notebook shows the result as a picture."""
    with _call(settings) as folder:
        rules = _loaded(game)
        return trees.tree(rules, TreeSettings.of(**_as_texts(settings, folder, rules)))


@contextlib.contextmanager
def _call(settings: dict[str, Any]) -> Iterator[Path]:
    """Take `encoding` out of the settings, and yield a folder for the files of saved agents."""
    encoding = settings.pop("encoding", None)
    with api_call(encoding), tempfile.TemporaryDirectory(prefix="plyground-") as folder:
        yield Path(folder)


def _take_hosting(
    settings: dict[str, Any], others: type[Settings], cleanup: contextlib.ExitStack
) -> HostSettings:
    """Take the hosting out of `settings`. With no `db`, make one that lasts until `cleanup`."""
    known = [*others.declarations(), *HostSettings.declarations()]
    for name in settings.keys() - known:
        raise unknown("setting", name, known)
    values = {name: settings.pop(name, None) for name in HostSettings.declarations()}
    if values["db"] is not None:
        return HostSettings.of(**values)
    folder = tempfile.mkdtemp(prefix="plyground-")
    cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
    return _TemporaryHosting.of(**values | {"db": Path(folder, "plyground.db")})


def _report(played: Played, hint: str) -> None:
    for sentence, match in played.incidents:
        warn(f"{sentence} {hint.format(match)}" if match else sentence)
    if played.failure:
        raise HostError(played.failure)


def _results_in(db: str) -> Results:
    """The path is made absolute, so that it holds if the working folder changes."""
    return Results(SourceSettings(db=db if "://" in db else str(Path(db).expanduser().absolute())))


def _game_text(game: GameLike | None) -> str | PathLike | None:
    return game.spec if isinstance(game, Game) else game


def _loaded(game: GameLike) -> Game[Any]:
    if not isinstance(game, str | os.PathLike | Game):
        raise SpecError(f"Name a game, like 'connect4', not {brief(repr(game))}.")
    return game if isinstance(game, Game) else open_game(os.fspath(game))


def _as_texts(settings: dict[str, Any], folder: Path, game: Game[Any]) -> dict[str, Any]:
    """Accept `moves` as a list too, as a match has them, and `searcher` as any agent."""
    if settings.get("searcher") is not None:
        settings = settings | {"searcher": agent_text(settings["searcher"], folder, game)}
    if isinstance(settings.get("moves"), list | tuple):
        return settings | {"moves": " ".join(map(str, settings["moves"]))}
    return settings
