"""Faulty searches, each of which must be caught in each of its games."""

from functools import partial

from plyground_agents.analysis.diagnosis.findings import Cause

from .correct import OWN_EVALUATION, OWN_PIG_EVALUATION, RANDOM_OPPONENT, SORTED_MOVES
from .entry import ALL, PIG, Entry

_minimax = partial(Entry, algorithm="minimax")
_pig = partial(Entry, games=PIG, algorithm="minimax")

_NO_SIGN = {"estimate if self.me == 0 else -estimate": "estimate"}
_NO_PIG_SIGN = {"points if self.me == Mover.FIRST else -points": "points"}
_NO_BETA = {"            beta = min(beta, v)\n": ""}
_WEIGHTED = "total += p * self.value(state.play(roll), depth)"

_SIGNS = [
    Entry("estimate_for_the_first_seat", "textbook", _NO_SIGN, Cause.SIGN),
    Entry("own_estimate_for_the_first_seat", "textbook", OWN_EVALUATION | _NO_SIGN, Cause.SIGN),
    Entry(
        "result_for_the_first_seat",
        "textbook",
        {"utilities()[self.me]": "utilities()[0]"},
        Cause.SIGN,
    ),
    Entry("always_maximises", "flag", {"INF, turn.seat == 0)": "INF, True)"}, Cause.SIGN),
    Entry("colour_always_1", "negamax", {"1 if turn.seat == 0 else -1": "1"}, Cause.SIGN),
    Entry("leaf_without_colour", "negamax", {"color * self.game": "self.game"}, Cause.SIGN),
    _minimax("points_for_the_first_seat", "expectiminimax", _NO_PIG_SIGN, Cause.SIGN, ALL),
    _pig(
        "own_points_for_the_first_seat",
        "expectiminimax",
        OWN_PIG_EVALUATION | _NO_PIG_SIGN,
        Cause.SIGN,
    ),
]

_TURNS = [
    _pig(
        "max_and_min_by_depth",
        "expectiminimax",
        {"if state.mover() == self.me:": "if (DEPTH - depth) % 2 == 0:"},
        Cause.ALTERNATION,
    ),
    _pig(
        "own_evaluation_and_max_and_min_by_depth",
        "expectiminimax",
        OWN_PIG_EVALUATION | {"if state.mover() == self.me:": "if (DEPTH - depth) % 2 == 0:"},
        Cause.ALTERNATION,
    ),
    Entry(
        "min_value_calls_itself",
        "textbook",
        {"self.max_value(state.play": "self.min_value(state.play"},
        Cause.OPPONENT,
    ),
    _pig(
        "negates_after_every_roll",
        "chance_negamax",
        {"value if child.seat == state.seat else -value": "value if move == 'roll' else -value"},
        Cause.ALTERNATION,
    ),
    _minimax(
        "opponent_helps", "expectiminimax", {"min(values)": "max(values)"}, Cause.OPPONENT, ALL
    ),
    _minimax("opponent_averaged", "expectiminimax", RANDOM_OPPONENT, Cause.OPPONENT, ALL),
    Entry("opponent_not_averaged", "expectiminimax", {}, Cause.OPPONENT, algorithm="expectimax"),
    Entry(
        "opponent_not_averaged_with_dice",
        "expectiminimax",
        {},
        Cause.OPPONENT,
        PIG,
        "expectimax",
        options=",epsilon=1",
    ),
    Entry(
        "root_calls_max_value", "textbook", {"value = self.min_value(": "value = self.max_value("}
    ),
    Entry("child_not_negated", "negamax", {"max(best, -self.negamax": "max(best, self.negamax"}),
]

_DEPTHS = [
    Entry("a_ply_too_deep", "textbook", {"DEPTH - 1": "DEPTH"}, Cause.DEPTH),
    Entry("a_ply_too_shallow", "flag", {"if depth == 0:": "if depth == 1:"}, Cause.DEPTH),
    Entry("deepening_stops_short", "deepening", {"DEPTH + 1": "DEPTH"}, Cause.DEPTH),
    Entry(
        "only_max_counts_depth",
        "textbook",
        {"self.max_value(state.play(move), depth - 1": "self.max_value(state.play(move), depth"},
        Cause.DEPTH,
    ),
    _minimax("minimax_too_deep", "expectiminimax", {"DEPTH - 1": "DEPTH"}, Cause.DEPTH, ALL),
]

_PRUNING = [
    Entry("beta_never_lowered", "textbook", _NO_BETA, Cause.BOUND_NOT_PASSED),
    Entry(
        "own_evaluation_and_beta_never_lowered",
        "textbook",
        OWN_EVALUATION | _NO_BETA,
        Cause.BOUND_NOT_PASSED,
    ),
    Entry(
        "alpha_never_raised",
        "textbook",
        {"            alpha = max(alpha, v)\n": ""},
        Cause.BOUND_NOT_PASSED,
        depth=4,
    ),
    Entry(
        "only_the_parents_bound",
        "negamax",
        {"depth - 1, -beta, -alpha": "depth - 1, -inf, -best"},
        Cause.BOUND_NOT_PASSED,
        depth=4,
    ),
    Entry("never_cuts", "flag", {"break": "continue"}, Cause.NO_PRUNING),
    Entry("minimax_for_alphabeta", "minimax", {}, Cause.NO_PRUNING),
    Entry("sorts_but_never_cuts", "negamax", SORTED_MOVES | {"break": "pass"}, Cause.NO_PRUNING),
    Entry("cut_reversed", "flag", {"beta <= alpha": "alpha <= beta"}, Cause.WRONG_CUT),
    Entry("min_cuts_on_beta", "textbook", {"v <= alpha": "v <= beta"}, Cause.WRONG_CUT),
    Entry("max_cuts_on_alpha", "textbook", {"v >= beta": "v >= alpha"}, Cause.WRONG_CUT),
    Entry("min_cut_reversed", "textbook", {"v <= alpha": "v >= alpha"}, Cause.WRONG_CUT),
    Entry("window_not_swapped", "negamax", {"-beta, -alpha": "-alpha, -beta"}, Cause.WRONG_CUT),
    Entry("window_not_negated", "negamax", {"-beta, -alpha": "alpha, beta"}, Cause.WRONG_CUT),
    Entry(
        "min_raises_alpha",
        "textbook",
        {"beta = min(beta, v)": "alpha = max(alpha, v)"},
        Cause.WRONG_CUT,
    ),
    Entry(
        "return_inside_the_loop",
        "textbook",
        {"beta, v)\n        return": "beta, v)\n            return"},
    ),
    Entry(
        "bound_taken_as_a_tie",
        "random_ties",
        {"v > beta": "v >= beta", "v < alpha": "v <= alpha"},
        Cause.BOUND_AS_VALUE,
    ),
    Entry(
        "last_bound_taken_as_best",
        "fail_hard",
        {"score > best_score": "score >= best_score"},
        Cause.BOUND_AS_VALUE,
    ),
]

_VALUES = [
    Entry("win_worth_1", "textbook", {"WIN = 100000": "WIN = 1"}, Cause.WIN_NOT_PREFERRED),
    _minimax(
        "minimax_win_worth_1",
        "expectiminimax",
        {"WIN = 1000": "WIN = 1"},
        Cause.WIN_NOT_PREFERRED,
        ALL,
    ),
    Entry(
        "finished_game_estimated",
        "flag",
        {"board.utilities()[0] * 1000000": "game.evaluate(board)"},
        Cause.WIN_NOT_PREFERRED,
    ),
    Entry(
        "depth_tested_before_the_end",
        "negamax",
        {"if not moves:": "if not moves and depth > 0:"},
        Cause.WIN_NOT_PREFERRED,
    ),
    Entry("no_terminal_test", "flag", {"if not board.moves():": "if board is None:"}),
    Entry("best_starts_at_0", "negamax", {"best = -inf": "best = 0"}, Cause.INITIAL_VALUE),
    Entry("root_best_starts_at_0", "textbook", {"best_move = -math.inf,": "best_move = 0,"}),
    Entry("last_value_returned", "flag", {"return min_eval, best_move": "return score, best_move"}),
    Entry("last_move_returned", "textbook", {"return best_move": "return move"}),
    Entry(
        "last_move_skipped", "negamax", {"for move in moves:": "for move in moves[:-1] or moves:"}
    ),
    Entry("last_value_reported", "textbook", {"Report(value=best": "Report(value=value"}),
    Entry("reported_value_negated", "negamax", {"Report(alpha": "Report(-alpha"}),
    Entry(
        "table_ignores_bounds",
        "table",
        {"if flag == EXACT:": "if flag is not None:"},
        Cause.STALE_TABLE,
        depth=4,
    ),
    Entry(
        "table_ignores_depth",
        "table",
        {"if stored_depth >= depth:": "if stored is not None:"},
        Cause.STALE_TABLE,
        depth=4,
    ),
]

_CHANCE = [
    _pig("rolls_summed", "expectiminimax", {"p * self.value": "self.value"}, Cause.CHANCE_WEIGHTS),
    _pig(
        "weighted_and_divided",
        "expectiminimax",
        {"return total": "return total / 6"},
        Cause.CHANCE_WEIGHTS,
    ),
    _pig(
        "own_evaluation_and_rolls_summed",
        "expectiminimax",
        OWN_PIG_EVALUATION | {"p * self.value": "self.value"},
        Cause.CHANCE_WEIGHTS,
    ),
    _pig("divided_by_5", "chance_negamax", {"/ 6": "/ 5"}, Cause.CHANCE_WEIGHTS),
    _pig(
        "six_never_rolled", "chance_negamax", {"range(1, 7)": "range(1, 6)"}, Cause.CHANCE_WEIGHTS
    ),
    _pig("only_the_last_roll", "expectiminimax", {"total += p": "total = p"}, Cause.CHANCE_WEIGHTS),
    _pig(
        "worst_roll_assumed",
        "expectiminimax",
        {
            "total = 0": "total = WIN",
            _WEIGHTED: "total = min(total, self.value(state.play(roll), depth))",
        },
        Cause.CHANCE_WEIGHTS,
    ),
    Entry(
        "window_passed_through_chance",
        "chance_alphabeta",
        {"depth, -inf, inf)": "depth, alpha, beta)"},
        Cause.WRONG_CUT,
        PIG,
        depth=4,
    ),
]

BUGS = _SIGNS + _TURNS + _DEPTHS + _PRUNING + _VALUES + _CHANCE
