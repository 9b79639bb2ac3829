"""What each seat is given in OpenSpiel's games of more seats, or of moves made at once."""

import pytest

from plyground_games import Mover, SpecError, load_game
from plyground_games.adapters.openspiel_list import HIDDEN
from plyground_games.typed_positions import played
from plyground_games.untimed_match import UntimedMatch
from support.outside import needs_openspiel

pytestmark = needs_openspiel


def deal_of_hearts(*swapped, passes):
    """Pass to the left. Seat s is dealt cards s, s + 4, …, unless two are swapped."""
    cards = list(range(52))
    if swapped:
        cards[swapped[0]], cards[swapped[1]] = swapped[::-1]
    return f"1 {' '.join(map(str, cards))} {passes}"


# A seat, and two lines of play that differ only in what is kept from it.
SECRETS_OF_MORE = {
    "kuhn_poker(players=3)": (1, "0 1 2 0 0 1 1", "3 1 0 0 0 1 1"),
    "leduc_poker(players=3)": (2, "0 1 2 1 1 1 4 1 1", "6 7 2 1 1 1 4 1 1"),
    "first_sealed_auction(players=3)": (2, "4 6 5 1 2", "9 8 5 3 0"),
    "goofspiel(imp_info=True,num_cards=4,players=3)": (0, "1 3 0 1 0 0 2 2 2", "1 3 1 0 0 0 2 2 2"),
    "hearts": (
        1,  # It gets the first seat's cards, and then follows the lead of the two of clubs.
        deal_of_hearts(passes="4 8 12 1 5 9 2 6 10 3 7 11 0"),
        deal_of_hearts(48, 50, passes="4 8 12 1 5 9 14 18 22 15 19 23 0"),
    ),
}


def sent_to(seat, game, line):
    """All that the referee takes from the match for each of a seat's turns along a line."""
    match, sent = UntimedMatch(game), []
    for text in [*line.split(), None]:
        if seat in match.movers:
            view, legal = game.view(match.position, seat), list(match.moves_by_text(seat))
            sent.append(
                (match.turn_number, view, match.state(), legal, [*match.visible_moves[seat]])
            )
        if text:
            match.play_text(text)
    return sent


@pytest.mark.parametrize("spec", SECRETS_OF_MORE)
def test_the_secrets_of_several_seats_change_nothing_that_another_is_given(spec):
    game, (kept_from, *lines) = load_game(f"openspiel:{spec}"), SECRETS_OF_MORE[spec]
    for seat in game.traits.all_seats:
        one, other = (sent_to(seat, game, line) for line in lines)
        assert one
        assert (one == other) == (seat == kept_from)


def test_a_seat_of_hearts_is_told_who_it_is_its_hand_and_the_trick():
    _, line, _ = SECRETS_OF_MORE["hearts"]
    _, view, _, legal, _ = sent_to(Mover.SECOND, load_game("openspiel:hearts"), line)[-1]
    assert view.startswith("You are E.\nPass Direction: Left")
    assert "\nC 543\n" in view
    assert "Tricks:\nN  E  S  W  N  E  S\n2C" in view
    assert legal == ["4:3C", "8:4C", "12:5C"]


def test_each_seat_of_a_joint_move_may_type_its_own_number():
    game = load_game("openspiel:oshi_zumo(coins=5)")
    position, texts = played(game, game.start(), "4 1:Bid:_1 1 4")
    assert texts == ["4:Bid:_4", "1:Bid:_1", "1:Bid:_1", "4:Bid:_4"]
    assert position == game.restore("/4/1/1/4")
    with pytest.raises(SpecError, match="legal moves are 0:Bid:_0 1:Bid:_1\\."):
        played(game, game.start(), "4 1 4 1")


def test_every_such_game_with_secrets_is_among_those_checked():
    names = {name for name in HIDDEN if "players" in HIDDEN[name]} | {"hearts", "goofspiel"}
    assert {spec.partition("(")[0] for spec in SECRETS_OF_MORE} == names
