"""Checks a game's rules, and says what fails."""

from typing import Any

from plyground_agents.builtin.compiled import EngineAgent
from plyground_cli.output import Format, show, show_csv, show_json
from plyground_cli.views.progress import COMPILING, say_if_slow
from plyground_games import Game, SpecError
from plyground_games.checks import inspect_game
from plyground_games.wording import brief, count


def check_rules(game: Game[Any], format: Format) -> bool:
    """Whether they are sound."""
    found = inspect_game(game)
    if not found.flaws and game.compiles:
        try:
            with say_if_slow(COMPILING, seconds=2):
                EngineAgent().engine_for(game)
        except SpecError as error:
            found.flaws["compiles"] = (str(error), [])
    flaws = [{"problem": k, "detail": d, "moves": moves} for k, (d, moves) in found.flaws.items()]
    if format is Format.JSON:
        show_json({"game": game.spec, "matches": found.matches, "problems": flaws})
    elif format is Format.CSV:
        show_csv(["problem", "detail", "moves"], flaws)
    else:
        played = f"{count(found.matches, 'random match', 'random matches')}"
        verdict = count(len(flaws), "problem") if flaws else "no problem"
        show(f"{brief(game.spec)}: {verdict} in {played} of {count(found.plies, 'move')} in all.")
        for detail, moves in found.flaws.values():
            where = f"After {brief(' '.join(moves), 300)}" if moves else "At the start"
            show(f"\n{where}:\n  {detail}")
    return not flaws
