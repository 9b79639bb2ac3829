"""Fetches the cross-table that belongs to a leaderboard, however many agents it has."""

from typing import cast

import numpy as np

from plyground.v1 import results_pb2 as pb
from plyground_app.reading.sources import Source, pages_of

# The cross-table of so many versions always fits in one message.
_MOST_IN_ONE_MESSAGE = 400


def cross_table_of(source: Source, board: pb.GetLeaderboardResponse) -> pb.GetCrossTableResponse:
    tournament_id = board.tournament_id
    game = "" if tournament_id else board.game
    if len(board.standings) <= _MOST_IN_ONE_MESSAGE:
        request = pb.GetCrossTableRequest(tournament_id=tournament_id, game=game)
        return cast(pb.GetCrossTableResponse, source.ask(request))

    places = {standing.version_id: place for place, standing in enumerate(board.standings)}
    # Wins, draws and losses by the two places. As Python objects they would take gigabytes.
    records = np.zeros((len(places), len(places), 3), np.uint32)
    for page in pages_of(source, pb.ListPairingsRequest(tournament_id=tournament_id, game=game)):
        rows = [
            (places[p.version_id], places[p.opponent_id], p.wins, p.draws, p.losses)
            for p in page.pairings
            if p.version_id in places and p.opponent_id in places
        ]
        found = np.array(rows, np.uint32).reshape(-1, 5)
        ones, others, counts = found[:, 0], found[:, 1], found[:, 2:]
        np.add.at(records, (ones, others), counts)
        np.add.at(records, (others, ones), counts[:, ::-1])

    cross = pb.GetCrossTableResponse()
    for standing, own in zip(board.standings, records, strict=True):
        cells = cross.rows.add(agent=standing.agent, version=standing.version).cells
        for opponent, (wins, draws, losses) in enumerate(own.tolist()):
            if wins or draws or losses:
                cells.add(opponent=opponent, wins=wins, draws=draws, losses=losses)
    return cross
