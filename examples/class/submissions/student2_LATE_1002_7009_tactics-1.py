def wins(position):
    return [move for move in position.moves() if not position.play(move).moves()]
