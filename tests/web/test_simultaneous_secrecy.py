"""A slow agent cannot learn a quick one's simultaneous move, by any service or page."""

import re

import pytest

from plyground.v1 import agents_pb2, results_pb2
from plyground_app.browsing.limits import SECONDS_BETWEEN_UPDATES
from support.browser import api, fetch
from support.onlooker import grpc_answers, web_answers
from support.raw_agent import begin_match
from support.terminal import wait_until

NO_SUCH_MATCH = 999
# These change with time alone: how long the turn has lasted, and the referee's own load.
# An invitation is random.
TIMES = re.compile(
    r'thinking(_seconds)?"?: ?[\d.e-]+'
    r"|^(process_|plyground_(loop_lag|agent_streams)|invitation).*$",
    re.M,
)


def url_of(server, what="pages"):
    return server.wait_for(rf"{what} are at (\S+?)\.?\n")[1].replace("localhost", "127.0.0.1")


def events_until_caught_up(agent):
    """Return once the referee has read all that the agent sent, with what it sent meanwhile.

    A stream may inquire only once.
    """
    agent.send(inquiry=agents_pb2.Inquiry(match_ids=[1, NO_SUCH_MATCH]))
    events = []
    while (event := agent.next_event()).match_end.match_id != NO_SUCH_MATCH:
        events.append(event)
    return events


def everything_shown(server, token, visit):
    """All that the server shows, by source. A page is rendered anew for each `visit`."""
    shown = web_answers(url_of(server), f"visit={visit}") | grpc_answers(server.channel)
    shown |= {f"{path}, as agent": a for path, a in grpc_answers(server.channel, token).items()}
    shown |= {"metrics": fetch(url_of(server, "Metrics"))[1], "log": server.output}
    return {source: TIMES.sub("", text) for source, text in shown.items()}


def outlast_the_pages_caches(server):
    live = server.results.GetLiveMatch(results_pb2.GetLiveMatchRequest(id=1)).match
    later = live.thinking_seconds + SECONDS_BETWEEN_UPDATES
    wait_until(lambda: api(f"{url_of(server)}/api/matches/1")["clocks"]["thinking"] > later)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("move", "sources"),
    [
        ("D", ["/plyground.v1.ResultsService/GetLiveMatch"]),
        ("GIVEAWAY", ["/plyground.v1.ResultsService/GetMatch", "log"]),
    ],
    ids=["legal", "illegal"],
)
def test_nothing_depends_on_a_quick_move_until_the_slow_one_is_in(terminal, move, sources):
    options = ["--move-time", "5m", "--rounds", 1, "--metrics-port", 0]
    server = terminal.serve("-g", "dilemma", *options, web=True)
    quick, slow = begin_match(*(server.join(name, process_id=name) for name in ("ann", "bob")))
    quick_turn, slow_turn = quick.expect("turn"), slow.expect("turn")
    wait_until(lambda: api(f"{url_of(server)}/api/live")["items"])
    before = everything_shown(server, slow.token, 1)
    assert quick.name in before["/plyground.v1.ResultsService/GetLiveMatch, as agent"]

    quick.answer(quick_turn, move)
    assert events_until_caught_up(quick) == []
    outlast_the_pages_caches(server)
    assert everything_shown(server, slow.token, 2) == before
    assert events_until_caught_up(slow) == []

    # An agent that reconnects is sent its turn again, and that must be the same turn.
    slow.drop()
    slow.open(process_id=slow.name)
    slow.expect("welcome")
    assert slow.expect("match_start").resumed
    again = slow.expect("turn")
    again.seconds_left = slow_turn.seconds_left
    assert again == slow_turn

    slow.answer(slow_turn, "C")
    has_move = re.compile(rf"""["']{move}\\?["']""").search
    assert has_move(str(slow.next_event()))
    wait_until(lambda: has_move(fetch(f"{url_of(server)}/api/matches/1")[1]))
    after = everything_shown(server, slow.token, 3)
    for source in [*sources, "/api/matches/{id}", "/api/matches/{id}/events"]:
        assert has_move(after[source]), source
        assert not has_move(before[source])
