"""OpenSpiel's games under our referee."""

import importlib.util
import itertools
import random
import threading

import pytest

from plyground.v1 import agents_pb2, tournaments_pb2
from plyground_agents.transport.tokens import admin_token_path, read_secret
from plyground_agents.transport.wire import bearer
from plyground_games import IllegalMove, Mover, SpecError, load_game
from plyground_games.adapters.openspiel_list import HIDDEN, OPEN
from plyground_games.checks import inspect_game
from plyground_games.untimed_match import UntimedMatch
from plyground_server.identity import Version
from plyground_server.records import Fixture
from plyground_server.schedule.seeds import Seed, TournamentSeeds
from plyground_server.settings import TournamentSettings

pyspiel = pytest.importorskip("pyspiel")

ACCEPTED = OPEN | HIDDEN
NAMES = ["ann", "bob", "cy", "di"]


def create(server, game, seed, names):
    settings = tournaments_pb2.TournamentSettings(game=game, rounds=1)
    request = tournaments_pb2.CreateTournamentRequest(settings=settings, agents=names, seed=seed)
    admin = bearer(read_secret(admin_token_path()))
    return server.tournaments.CreateTournament(request, metadata=admin).tournament.id


def play(agent, matches, choose, heard):
    while matches:
        heard.append(event := agent.next_event())
        if event.HasField("match_start"):
            agent.send(ready=agents_pb2.Ready(match_id=event.match_start.match_id))
        elif event.HasField("turn"):
            agent.answer(event.turn, choose(event.turn))
        matches -= event.HasField("match_end")


def play_a_rotation(server, agents, game, choosers, seed="1"):
    """The tournament's id, and what each agent was sent."""
    id, heard = create(server, game, seed, NAMES[: len(agents)]), [[] for _ in agents]
    threads = [
        threading.Thread(target=play, args=(a, len(agents), c, h))
        for a, c, h in zip(agents, choosers, heard, strict=True)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return id, heard


def at_random(seed):
    rng = random.Random(seed)
    return lambda turn: rng.choice(turn.legal_moves)


def returns_in_openspiel(name, moves):
    """Replay a stored list of moves with OpenSpiel alone."""
    state = pyspiel.load_game(name).new_initial_state()
    actions = (int(move.partition(":")[0]) for move in moves)
    for action in actions:
        if state.is_simultaneous_node():
            joint = [action, *itertools.islice(actions, state.num_players() - 1)]
            assert all(each in state.legal_actions(seat) for seat, each in enumerate(joint))
            state.apply_actions(joint)
        else:
            assert action in state.legal_actions()
            state.apply_action(action)
    assert state.is_terminal()
    return state.returns()


def referee_and_replay(terminal, server, agents, name):
    seats = load_game(f"openspiel:{name}").traits.seats
    choosers = [at_random(f"{name} {seat}") for seat in range(seats)]
    id, _ = play_a_rotation(server, agents[:seats], f"openspiel:{name}", choosers)
    matches = terminal.read("matches", "--tournament", id)
    assert [match["reason"] for match in matches] == ["rules"] * seats, name
    for match in matches:
        returns = returns_in_openspiel(name, match["moves"])
        assert [seat["utility"] for seat in match["seats"]] == returns
        if seats == 2:
            first, second = returns
            result = "1/2-1/2" if first == second else "1-0" if first > second else "0-1"
            assert (returns, result) == (match["utilities"], match["result"])


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_every_game_is_refereed_and_replays_in_openspiel_to_the_same_result(terminal, server):
    assert len(ACCEPTED) >= 40
    agents = [server.join(name, max_seats=4) for name in NAMES]
    for name in ACCEPTED:
        referee_and_replay(terminal, server, agents, name)


def test_a_tournament_of_three_seats_at_once_replays_in_openspiel(terminal, server):
    agents = [server.join(name, max_seats=3) for name in NAMES[:3]]
    referee_and_replay(terminal, server, agents, "goofspiel(players=3,imp_info=True,num_cards=5)")


@pytest.mark.parametrize(
    "name",
    [
        *("kuhn_poker(players=3)", "hearts", "oshi_zumo", "goofspiel", "leduc_poker(players=4)"),
        "goofspiel(players=8,imp_info=True,returns_type=total_points)",
    ],
)
def test_random_matches_of_more_seats_or_moves_at_once_replay_in_openspiel(name):
    game, results = load_game(f"openspiel:{name}"), set()
    for seed in range(20):
        rng = random.Random(seed)
        match = UntimedMatch(game, dice=lambda _, rng=rng: rng)
        while not match.outcome:
            match.play_text(rng.choice(list(match.moves_by_text(match.mover))))
        moves = [move.text for move in match.moves]
        assert list(match.outcome.utilities) == returns_in_openspiel(name, moves)
        assert game.restore(game.state(match.position)) == match.position
        results.add(match.outcome.utilities)
    assert len(results) > 1


@pytest.mark.parametrize("name", [name for name in ACCEPTED if ACCEPTED[name]])
def test_every_parameter_works_at_both_ends_of_its_range(name):
    ranges = ACCEPTED[name]
    choices = [{key: values[end]} for key, values in ranges.items() for end in (0, -1)]
    choices += [{key: values[end] for key, values in ranges.items()} for end in (0, -1)]
    for chosen in choices:
        game = load_game(f"openspiel:{name}({','.join(f'{k}={v}' for k, v in chosen.items())})")
        assert load_game(game.spec) == game
        utilities, plies = game.roll_out(game.start(), random.Random(1))
        assert len(utilities) == game.traits.seats
        assert 0 < plies <= game.traits.max_moves
        assert (
            game.traits.min_utility <= min(utilities) <= max(utilities) <= game.traits.max_utility
        )


@pytest.mark.parametrize(
    "name",
    [
        "go(board_size=4)",
        "einstein_wurfelt_nicht",
        "leduc_poker",
        "nim",
        "oshi_zumo(coins=6)",
        "kuhn_poker(players=3)",
        "goofspiel(num_cards=4,points_order=descending)",
    ],
)
def test_the_adapter_passes_the_check(name):
    assert not inspect_game(load_game(f"openspiel:{name}"), matches=2).flaws


# A seat, and two beginnings that differ only in what is kept from it.
SECRETS = {
    "kuhn_poker": (0, "0 1", "0 2"),
    "leduc_poker": (0, "0 1 1 1 4", "0 2 1 1 4"),
    "liars_dice": (0, "0 1", "0 5"),
    "first_sealed_auction": (1, "4 6 1", "9 6 3"),
    "coordinated_mp": (1, "0", "1"),
    "sheriff": (1, "2", "4"),
    "battleship(allow_repeated_shots=False,num_shots=8)": (
        0,
        "100 170 110 160 120 150 130 140 140 130",
        "100 175 110 165 120 155 130 145 140 135",
    ),
}


def test_every_game_of_two_with_secrets_is_among_those_checked():
    assert {spec.partition("(")[0] for spec in SECRETS} == set(HIDDEN) - {"hearts"}


def arrange(game, beginning, seat):
    """A seed that deals as in the beginning, with ann in that seat; and each seat's part in it."""
    players = [Version(1, "ann", ""), Version(2, "bob", "")][:: -1 if seat else 1]
    position, parts, deals = game.start(), {mover: [] for mover in Mover}, []
    for action in map(int, beginning.split()):
        if position.mover() is Mover.CHANCE:
            deals.append((list(zip(*game.chances(position), strict=True)), action))
        parts[position.mover()].append(game.move_text(position, action))
        position = position.play(action)

    def deals_so(seed):
        seeds = TournamentSeeds(
            Seed.from_text(seed), game, TournamentSettings.of(game=game.spec), references=()
        )
        dice = seeds.dice(Fixture(1, tuple(players)))(0)
        return all(dice.choices(*chances) == [action] for chances, action in deals)

    return next(filter(deals_so, map(str, itertools.count()))), parts


@pytest.mark.parametrize("spec", SECRETS)
def test_one_seats_secrets_change_no_byte_that_the_other_is_sent(spec, server):
    agents, game = [server.join("ann"), server.join("bob")], load_game(f"openspiel:{spec}")
    kept_from, *openings = SECRETS[spec]

    def first_match(beginning, seat):
        """What ann was sent in that seat before the end, without the id, her seed and the time."""
        seed, parts = arrange(game, beginning, seat)

        def choose(turn):
            """After its part it checks or calls, bids low, and shoots where no ship lies."""
            moves, part = turn.legal_moves, parts[turn.seat - 1]
            planned = part[turn.earlier_move_count + len(turn.new_moves) :][:1]
            return next((m for m in moves if m in planned or "Call" in m), moves[0])

        _, heard = play_a_rotation(server, agents, game.spec, [choose] * 2, seed)
        events = [event for event in heard[0] if not event.HasField("match_end")]
        (id,) = (e.match_start.match_id for e in events if e.match_start.seat == seat + 1)
        sent = []
        for part in (getattr(event, event.WhichOneof("event")) for event in events):
            if part.match_id == id:
                part.match_id = 0
                if isinstance(part, agents_pb2.Turn):
                    part.seconds_left = round(part.seconds_left, 6)
                else:
                    part.seed = 0
                sent.append(part.SerializeToString())
        return sent

    one, other = (first_match(opening, kept_from) for opening in openings)
    assert len(one) > 1
    assert one == other
    if spec != "coordinated_mp":  # There the other moves no more.
        assert first_match(openings[0], 1 - kept_from) != first_match(openings[1], 1 - kept_from)


def test_a_game_with_secrets_takes_no_openings(terminal):
    terminal.write("deals.txt", "0 1")
    for option in (["--opening-plies", 2], ["--openings", "deals.txt"]):
        words = ["run", "-g", "openspiel:kuhn_poker", "-a", "random", "random", *option]
        assert "kuhn_poker takes no openings" in terminal.refused(*words)


def test_an_illegal_action_never_reaches_openspiel():
    game = load_game("openspiel:go(board_size=5)")
    with pytest.raises(IllegalMove):
        game.start().play(1_000_000)
    with pytest.raises(ValueError, match="illegal"):
        game.restore("/3/3")
    game = load_game("openspiel:oshi_zumo(coins=5)")
    for move in (1, (1,), (1, 6), (1, None), (1, 2, 3)):
        with pytest.raises(IllegalMove):
            game.start().play(move)
    for state in ("/1", "/1/6", "/5/5/0/0"):
        with pytest.raises(ValueError, match="illegal"):
            game.restore(state)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("matrix_rps", "tested for leaks"),
        ("bridge", "tested for leaks"),
        ("solitaire", "not for 2 to 8 players"),
        ("mfg_crowd_modelling", "not for 2 to 8 players"),
        ("kuhn_poker(players=9)", "from 2 to 8"),
        ("goofspiel(num_cards=0)", "from 2 to 20"),
        ("chinese_checkers(players=5)", "2 or 3 or 4 or 6"),
        ("negotiation", "its own dice"),
        ("repeated_leduc_poker", "tested for leaks"),
        ("efg_game(filename=x)", "from a file"),
        ("go(board_size=1000)", "from 3 to 19"),
        ("go(fen=x)", "Choose from: board_size, komi"),
        ("backgamon", "Did you mean backgammon"),
        ("go(", "Write it like"),
    ],
)
def test_another_game_is_refused_with_the_reason(spec, reason):
    with pytest.raises(SpecError, match=reason):
        load_game(f"openspiel:{spec}")


@pytest.mark.slow
def test_agents_that_need_the_whole_position_refuse_poker_and_a_starter_plays_it(terminal):
    poker = "openspiel:kuhn_poker"
    for agent in ("alphabeta", "mcts", "greedy"):
        assert "whole position" in terminal.refused("run", "-g", poker, "-a", agent, "random")
    terminal.run("init", "--game", poker)
    assert {match["reason"] for match in terminal.duel("mine.py", game=poker)} == {"rules"}


@pytest.mark.parametrize(
    ("spec", "command"), [("chess", "'chess>=2"), ("openspiel:go", "'open_spiel>=2")]
)
def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch, spec, command):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(SpecError, match=f"pip install {command}"):
        load_game(spec)
