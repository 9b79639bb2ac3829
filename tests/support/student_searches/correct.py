"""Correct searches, none of which may be accused."""

from .entry import ALL, PIG, Entry

_ESTIMATE = "estimate = self.game.evaluate(state)"
_RESULT = "WIN * state.utilities()[self.me]"
_ROLL = "self.value(state.play(roll), depth)"
_CHANCE_TEST = "if state.mover() == Mover.CHANCE:"
_NEGAMAX_LOOP = "for move in moves:"

OWN_EVALUATION = {
    _ESTIMATE: "rows = [self.game.view(state, 0)]\n"
    "        estimate = sum((1 + i % 5) * ((c == 'X') - (c == 'O')) for i, c in enumerate(rows[0]))"
}
OWN_PIG_EVALUATION = {
    "self.game.evaluate(state)": "state.first - state.second"
    " + 0.8 * state.at_stake * (-1) ** state.seat"
}
RANDOM_OPPONENT = {"return min(values)": "return sum(values) / len(values)"}
SORTED_MOVES = {
    _NEGAMAX_LOOP: "moves.sort(key=lambda m: -color * self.game.evaluate(node.play(m)))\n"
    f"        {_NEGAMAX_LOOP}"
}

CORRECT = [
    Entry("max_value_and_min_value", "textbook"),
    Entry("max_value_and_min_value_at_depth_4", "textbook", depth=4),
    Entry("one_function_with_a_flag", "flag"),
    Entry("negamax_with_quicker_wins", "negamax"),
    Entry("fail_hard", "fail_hard"),
    Entry("strict_cuts_and_random_ties", "random_ties"),
    Entry("strict_cuts", "textbook", {"v >= beta": "v > beta", "v <= alpha": "v < alpha"}),
    Entry(
        "last_of_equal_moves",
        "random_ties",
        {"random.choice(best_moves)": "best_moves[-1]"},
    ),
    Entry(
        "full_window_for_each_root_move",
        "textbook",
        {"DEPTH - 1, best, math.inf": "DEPTH - 1, -math.inf, math.inf"},
    ),
    Entry(
        "centre_first",
        "flag",
        {"in board.moves():": "in sorted(board.moves(), key=lambda m: abs(m % 8 - 4)):"},
    ),
    Entry(
        "shuffled_moves",
        "fail_hard",
        {"for m in pos.moves():": "for m in turn.rng.sample(pos.moves(), len(pos.moves())):"},
    ),
    Entry("moves_sorted_by_evaluation", "negamax", SORTED_MOVES),
    Entry(
        "children_made_first",
        "negamax",
        {
            _NEGAMAX_LOOP: "for child in [node.play(move) for move in moves]:",
            "self.negamax(node.play(move),": "self.negamax(child,",
        },
    ),
    Entry(
        "only_move_played_at_once",
        "textbook",
        {
            "        self.game, self.me =": "        if len(turn.moves) == 1:\n"
            "            return turn.moves[0]\n"
            "        self.game, self.me ="
        },
    ),
    Entry(
        "infinite_wins",
        "textbook",
        {_RESULT: f"{_RESULT} and math.inf * {_RESULT}"},
    ),
    Entry("deepening", "deepening"),
    Entry("deepening_with_a_clock", "clocked"),
    Entry("module_level_table_of_bounds", "table", depth=4),
    Entry(
        "table_of_bounds_for_each_turn",
        "table",
        {"        for depth in range(1,": "        TABLE.clear()\n        for depth in range(1,"},
        depth=4,
    ),
    Entry("principal_variation_search", "pvs"),
    Entry("own_evaluation", "textbook", OWN_EVALUATION),
    Entry(
        "our_evaluation_plus_own_term",
        "textbook",
        {_ESTIMATE: f"{_ESTIMATE} + 2 * len(state.moves()) * (-1) ** state.mover()"},
    ),
    Entry(
        "squashed_evaluation",
        "textbook",
        {
            "WIN = 100000": "WIN = 1",
            _ESTIMATE: "estimate = math.tanh(self.game.evaluate(state) / 200)",
        },
    ),
    Entry(
        "passes_not_counted",
        "negamax",
        {"node.play(move), depth - 1,": "node.play(move), depth - (move != 64),"},
        games=("othello",),
    ),
    Entry("minimax", "minimax", algorithm="minimax"),
    Entry(
        "memoised_minimax",
        "minimax",
        {
            "from plyground_agents": "import functools\n\nfrom plyground_agents",
            "        def minimax": "        @functools.cache\n        def minimax",
        },
        algorithm="minimax",
    ),
    Entry("expectimax", "expectiminimax", RANDOM_OPPONENT, games=ALL, algorithm="expectimax"),
    Entry("expectiminimax", "expectiminimax", games=ALL, algorithm="minimax"),
    Entry(
        "chance_counts_as_a_ply",
        "expectiminimax",
        {
            _CHANCE_TEST: "if state.mover() == Mover.CHANCE and depth > 0:",
            _ROLL: "self.value(state.play(roll), depth - 1)",
        },
        games=PIG,
        algorithm="minimax",
        depth=4,
    ),
    Entry(
        "depth_tested_before_chance",
        "expectiminimax",
        {_CHANCE_TEST: "if state.mover() == Mover.CHANCE and depth > 0:"},
        games=PIG,
        algorithm="minimax",
    ),
    Entry(
        "own_pig_evaluation", "expectiminimax", OWN_PIG_EVALUATION, games=PIG, algorithm="minimax"
    ),
    Entry("negamax_with_a_fair_die", "chance_negamax", games=PIG, algorithm="minimax"),
    Entry("alphabeta_with_chance", "chance_alphabeta", games=ALL),
]
