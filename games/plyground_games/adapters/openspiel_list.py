"""Lists the OpenSpiel games that can be played, and the values that their parameters may take.

Parameters are not safe to pass on unchecked: some name files, and a size out of range can crash the
process. The tests play every game here, at both ends of each range.
"""

from collections.abc import Sequence

from plyground_games.seats import MAX_SEATS

Parameters = dict[str, Sequence[object]]

_EITHER = (False, True)


def _between(lowest: int, highest: int) -> range:
    return range(lowest, highest + 1)


_PLAYERS = _between(2, MAX_SEATS)
_KOMI = [half / 2 for half in range(31)]

OPEN: dict[str, Parameters] = {
    "amazons": {},
    "antichess": {},
    # hyper_backgammon is left out, since OpenSpiel scores every match of it as a draw.
    "backgammon": {"scoring_type": ("winloss_scoring", "enable_gammons", "full_scoring")},
    "banqi": {},
    "breakthrough": {"rows": _between(4, 12), "columns": _between(3, 12)},
    "checkers": {},
    "chess": {},
    "chinese_checkers": {"players": (2, 3, 4, 6)},
    "clobber": {"rows": _between(2, 10), "columns": _between(2, 10)},
    "connect_four": {
        "rows": _between(4, 10),
        "columns": _between(4, 10),
        "x_in_row": _between(3, 5),
    },
    "crazyhouse": {},
    "cursor_go": {"board_size": _between(3, 19), "komi": _KOMI},
    "dots_and_boxes": {"num_rows": _between(1, 9), "num_cols": _between(1, 9)},
    "einstein_wurfelt_nicht": {},
    "go": {"board_size": _between(3, 19), "komi": _KOMI},
    "gomoku": {"size": _between(6, 19), "connect": _between(3, 6)},
    "goofspiel": {
        "players": _PLAYERS,
        "num_cards": _between(2, 20),
        "imp_info": _EITHER,  # This hides the bids, and is tested like the games in HIDDEN.
        "points_order": ("random", "descending", "ascending"),
        "returns_type": ("win_loss", "total_points"),
    },
    "havannah": {"board_size": _between(3, 10), "swap": _EITHER},
    "hex": {"board_size": _between(3, 19), "swap": _EITHER},
    "hive": {},
    "lines_of_action": {},
    "maedn": {"players": _between(2, 4)},
    "mancala": {},
    "mnk": {"m": _between(3, 19), "n": _between(3, 19), "k": _between(3, 6)},
    "nim": {"is_misere": _EITHER},
    "nine_mens_morris": {},
    "oshi_zumo": {
        "coins": _between(1, 100),
        "size": _between(1, 10),
        "min_bid": (0, 1),
        "alesia": _EITHER,
    },
    "othello": {},
    "oware": {},
    "pentago": {},
    "pig": {"winscore": _between(1, 200), "players": _PLAYERS},
    "shogi": {},
    "tic_tac_toe": {},
    "twixt": {"board_size": _between(5, 24)},
    "ultimate_tic_tac_toe": {},
    "xiangqi": {},
    "y": {"board_size": _between(3, 19)},
    "yacht": {"players": _PLAYERS},
}

# For each game, a test changes one seat's secrets, and checks that another seat sees no change.
HIDDEN: dict[str, Parameters] = {
    "battleship": {
        "board_width": _between(7, 10),
        "board_height": _between(7, 10),
        "num_shots": _between(1, 49),
        "allow_repeated_shots": _EITHER,
    },
    "coordinated_mp": {},
    "first_sealed_auction": {"max_value": _between(2, 100), "players": _PLAYERS},
    "hearts": {"pass_cards": _EITHER, "qs_breaks_hearts": _EITHER, "must_break_hearts": _EITHER},
    "kuhn_poker": {"players": _PLAYERS},
    "leduc_poker": {"players": _PLAYERS},
    "liars_dice": {"numdice": _between(1, 5)},
    "sheriff": {},
}

UNSOUND = {"quoridor": "OpenSpiel itself says that its rules have known faults"}
