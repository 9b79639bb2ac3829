"""Checks that a field of agents can play a tournament."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from plyground_common.errors import Refusal, WrongState
from plyground_common.wording import count
from plyground_games import Game, load_game
from plyground_games.own_games import differing
from plyground_server import limits
from plyground_server.identity import Version
from plyground_server.records import ScheduleKind
from plyground_server.schedule import bracket, swiss_table
from plyground_server.settings import TournamentSettings

_KINDS = {
    ScheduleKind.ROUND_ROBIN: "A round robin",
    ScheduleKind.LADDER: "A ladder",
    ScheduleKind.SWISS: "A Swiss tournament",
    ScheduleKind.KNOCKOUT: "A knockout",
}


def check_field(
    settings: TournamentSettings, names: Sequence[str], references: Sequence[str] = ()
) -> None:
    everyone = [*names, *references]
    limits.check_length("A tournament", everyone, limits.VERSIONS_PER_TOURNAMENT, "agents")
    for name, times in Counter(everyone).items():
        if times > 1:
            why = ", with the same code" if "@" in name else ""
            raise Refusal(f"{name!r} is entered twice{why}. Each entry needs a name of its own.")
    if references and settings.schedule is not ScheduleKind.ROUND_ROBIN:
        raise Refusal(f"References make a gauntlet, so they do not go with a {settings.schedule}.")
    if settings.open:
        return
    if references and not names:
        raise Refusal("A gauntlet needs at least one agent to play its references.")
    seats = load_game(settings.game).traits.seats
    if len(names) < seats and not references:
        needed = "two agents" if seats == 2 else f"{seats} agents, one for each seat"
        raise Refusal(f"{_KINDS[settings.schedule]} needs at least {needed}, not {len(names)}.")
    if settings.schedule is ScheduleKind.KNOCKOUT and not bracket.fits(len(names), seats):
        fitting = len(names) - (len(names) - 1) % (seats - 1)
        raise Refusal(
            f"Each tie of {seats} seats puts out {seats - 1} agents, so {len(names)} agents do not "
            f"make a knockout. Add --top {fitting}."
        )
    most = swiss_table.most_rounds(len(names), seats)
    if (
        settings.schedule is ScheduleKind.SWISS
        and "rounds" in settings.given
        and settings.rounds > most
    ):
        why = "" if most == swiss_table.MOST_ROUNDS else " without a rematch"
        raise Refusal(f"{len(names)} agents can play at most {count(most, 'Swiss round')}{why}.")


def fitted_to(settings: TournamentSettings, agents: int) -> TournamentSettings:
    """Fill in the default that depends on the size of the field: a Swiss tournament's rounds."""
    if settings.schedule is not ScheduleKind.SWISS or "rounds" in settings.given:
        return settings
    seats = load_game(settings.game).traits.seats
    return replace(settings, rounds=swiss_table.usual_rounds(max(agents, seats), seats))


def for_one_round(settings: TournamentSettings) -> TournamentSettings:
    """A tournament's game and limits, as a fixed round robin of one round."""
    settings = replace(settings, time_budget=None, focus=None, seeding=None, top=None)
    return replace(settings, schedule=ScheduleKind.ROUND_ROBIN, rounds=1, open=False)


def check_games(settings: TournamentSettings, field: Sequence[Version]) -> None:
    game = load_game(settings.game)
    for version in field:
        check_plays(game, version)


def check_plays(game: Game[Any], version: Version) -> None:
    if not version.plays(game.name):
        raise Refusal(f"{version.agent} plays {', '.join(version.games)}, and not {game.spec}.")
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
            "Get the tournament's file or folder, and name it once: plyground check PATH"
        )
