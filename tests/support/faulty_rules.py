"""The command, with one more game: its rules raise when two coins are taken."""

from dataclasses import dataclass

from plyground_cli.app import main
from plyground_games import Traits
from plyground_games.catalogue import GAMES
from plyground_games.coins import Coins, Pile


class FaultyPile(Pile):
    def play(self, taken):
        if taken == 2:
            raise ZeroDivisionError("two is too hard")
        return FaultyPile(*super().play(taken))


@dataclass(frozen=True)
class Faulty(Coins):
    name = "faulty"

    def start(self):
        return FaultyPile(*super().start())


@dataclass(frozen=True)
class Secretive(Coins):
    name = "secretive"
    traits = Traits(max_moves=21, hidden_information=True)


if __name__ == "__main__":
    GAMES.update(faulty="__main__:Faulty", secretive="__main__:Secretive")
    main()
