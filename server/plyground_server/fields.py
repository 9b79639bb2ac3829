"""Checks that a field of agents can play a tournament."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from plyground_common.errors import Refusal, WrongState
from plyground_games import Game, load_game
from plyground_games.own_games import differing
from plyground_server import limits
from plyground_server.identity import Version
from plyground_server.settings import TournamentSettings


def check_field(
    settings: TournamentSettings, names: Sequence[str], references: Sequence[str] = ()
) -> None:
    everyone = [*names, *references]
    limits.check_length("A tournament", everyone, limits.VERSIONS_PER_TOURNAMENT, "agents")
    for name, count in Counter(everyone).items():
        if count > 1:
            why = ", with the same code" if "@" in name else ""
            raise Refusal(f"{name!r} is entered twice{why}. Each entry needs a name of its own.")
    if settings.open:
        return
    if references and not names:
        raise Refusal("A gauntlet needs at least one agent to play its references.")
    seats = load_game(settings.game).traits.seats
    if len(names) < seats and not references:
        needed = "two agents" if seats == 2 else f"{seats} agents, one for each seat"
        raise Refusal(f"A round robin needs at least {needed}, not {len(names)}.")


def check_games(settings: TournamentSettings, field: Sequence[Version]) -> None:
    game = load_game(settings.game)
    for version in field:
        if not version.plays(game.name):
            plays = ", ".join(version.games)
            raise Refusal(f"{version.agent} plays {plays}, and not {settings.game}.")
        if refusal := version.seats_refusal(game.title, game.traits.seats):
            raise Refusal(refusal)


def check_references(settings: TournamentSettings, references: Sequence[Version]) -> None:
    needed = load_game(settings.game).traits.seats - 1
    remote = [version for version in references if not version.is_local]
    if remote and len(references) < needed:
        raise Refusal(
            f"References fill {needed} seats of each match, and {remote[0].agent} fills only one, "
            f"since it connects by itself. Name {needed} references, or let the referee start it."
        )


def check_copies(game: Game[Any], games: Sequence[str], copies: Sequence[str]) -> None:
    """Refuse an agent that plays the game, if its copies of the rules, each NAME@HASH, differ."""
    hashes = [copy.partition("@")[2] for copy in copies if copy.startswith(f"{game.name}@")]
    is_played = game.rules_hash and (not games or game.name in games)
    if is_played and hashes and game.rules_hash not in hashes:
        raise WrongState(
            f"{differing(game.name, hashes[0][:64], game.rules_hash)} "
            "Get the tournament's file, and name it once: plyground check FILE.py"
        )
