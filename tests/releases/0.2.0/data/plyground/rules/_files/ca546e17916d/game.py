from plyground_games import JudgedGame
from referee import Board, Place, placements


class Elbows(JudgedGame):
    name = "elbows"
    new_board = Board
    parse = staticmethod(Place.from_text)
    apply = staticmethod(Board.apply_action)
    estimate = staticmethod(Board.red_lead)

    def to_move(self, board):
        return None if board.winner else board.turn.value

    def winner(self, board):
        return board.winner.value

    def propose(self, board, rng):
        return placements()
