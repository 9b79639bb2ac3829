"""Checks a game's rules over random matches."""

from dataclasses import dataclass
from typing import Any

from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.engine.availability import why_unavailable
from plyground_app.compiling import showing_compilation
from plyground_app.events import warn
from plyground_app.inputs.game_files import open_game
from plyground_common.documents import Document, as_text
from plyground_common.wording import brief, count
from plyground_games import Game, SpecError
from plyground_games.checks import inspect_game
from plyground_games.hook_checks import find_wrong_hook
from plyground_games.move_lists import join_moves


@dataclass(frozen=True)
class RulesProblem:
    problem: str
    detail: str
    moves: list[str]  # They lead to the position in which the problem shows.


@dataclass(frozen=True)
class RulesCheck:
    game: str
    matches: int
    plies: int
    problems: list[RulesProblem]

    @property
    def ok(self) -> bool:
        return not self.problems

    def document(self) -> Document:
        found = count(len(self.problems), "problem") if self.problems else "no problem"
        played = count(self.matches, "random match", "random matches")
        yield f"{brief(self.game)}: {found} in {played} of {count(self.plies, 'move')} in all."
        for problem in self.problems:
            moves = brief(join_moves(problem.moves), 300)
            where = f"After {moves}" if moves else "At the start"
            yield f"\n{where}:\n  {problem.detail}"

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return as_text(self.document())


def check_rules(name: str) -> RulesCheck:
    game = open_game(name)
    found = inspect_game(game)
    problems = [RulesProblem(kind, *flaw) for kind, flaw in found.flaws.items()]
    if not problems and game.compiles:
        problems = _engine_problems(game)
    return RulesCheck(game.spec, found.matches, found.plies, problems)


def _engine_problems(game: Game[Any]) -> list[RulesProblem]:
    if wrong := find_wrong_hook(game):
        return [RulesProblem("hooks", wrong.detail, list(wrong.moves))]
    if reason := why_unavailable():
        warn(f"Whether the engine can compile these rules was not checked. {reason}")
        return []
    from plyground_agents.engine.loading import compile_learning_hooks  # Numba loads slowly.

    try:
        with showing_compilation(game):
            compile_learning_hooks(game)
            EngineAgent().engine_for(game)
    except SpecError as error:
        return [RulesProblem("compiles", str(error), [])]
    return []
