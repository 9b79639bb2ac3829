"""An agent for connect4. Drop stones to make four in a line. Moves are columns: 1 is at the left.

Try it:  plyground check starter.py
Rank it: plyground run --game connect4 --agent starter.py random alphabeta
"""

from plyground_agents import Agent, play_match


class Mine(Agent):
    games = ["connect4"]

    def start(self, match):
        """Optional. Each match gets a new instance, and this runs before its clocks do."""
        self.seat = match.seat  # Mover.FIRST or Mover.SECOND.

    def choose(self, turn):
        """Returns one of turn.moves.

        turn.position.play(move)  is a new position; the old one never changes
        position.moves()          is empty once the game is over
        position.utilities()      then says what it is worth to each seat: 1, 0 or -1
        turn.time_left            is in seconds
        turn.rng                  is a random.Random that makes a match repeatable

        What you print goes to the match's log: see `plyground replay`.
        """
        moves = list(turn.moves)
        turn.rng.shuffle(moves)  # So that ties fall differently from match to match.
        return max(moves, key=lambda move: self.score(turn.position.play(move)))

    def score(self, position):
        """How good a position is for us. Improve this, or look further ahead in `choose`."""
        if not position.moves():
            return 1000 * position.utilities()[self.seat]
        # position.cell(column, row) is a seat, or None. (1, 1) is at the bottom left.
        # position.rows() is the board from the top down, like ["X.O", ...]; X moves first.
        middle = (position.width + 1) // 2
        return sum(position.cell(middle, row) == self.seat for row in range(1, position.height + 1))


if __name__ == "__main__":
    # One match in this process, where a debugger can follow it.
    match = play_match("connect4", Mine, "random")
    print("Moves:", *match.moves)
    print("Utilities:", match.utilities)
