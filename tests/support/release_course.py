"""Plays a course for a release's second database: a hosted ladder, its finals, and marks."""

import shutil

from support.ladder import Ladder, agent_source
from support.outside import ROOT
from support.terminal import wait_until

TOKENS = {"owls": "o" * 32, "bats": "b" * 32, "partner": "p" * 32}
CODE = {"owls": agent_source(), "bats": agent_source("return turn.moves[-1]")}
_TOURNAMENTS = (1, *range(3, 9))  # The second is a challenge, which is listed nowhere.
READINGS = [
    "tournament list",
    "versions",
    "appeal --tournament 6",
    "report --tournament 6",
    "report --tournament 6 --sheet 1",
    "report --tournament 7",
    *(f"leaderboard --tournament {id}" for id in _TOURNAMENTS),
    *(f"matches --tournament {id}" for id in _TOURNAMENTS),
]


def play(terminal):
    _host_a_ladder(terminal)
    shutil.copytree(ROOT / "examples/course", terminal.folder / "course")
    for words in (
        "run --seeding 1 --schedule swiss --rounds 1",
        "run -g tron:seats=3 -a a=random b=random c=random --rounds 1",
        "run course/course.toml --rounds 1",
    ):
        terminal.run(*words.split())
    voided = terminal.read("matches", "--agent", "1002")[0]["id"]
    for words in (
        "appeal 1001 --late-penalty 10% --reason late",
        f"appeal 1002 --void {voided} --reason overloaded",
        "appeal 1003 --code course/students/1002 --reason misplaced",
        "run -g coins:n=5 --submissions class.zip --reference random --rounds 1 --unaided "
        "--search minimax:depth=2",
        "run -g dilemma -a a=random b=random --rounds 1",
    ):
        terminal.run(*words.split())


def _host_a_ladder(terminal):
    ladder = Ladder(terminal, "--rounds", 2, "--public", agents=["random"])
    for name, code in CODE.items():
        team = ladder.caller(TOKENS[name])
        team.register(name, team.token, ladder.join_code)
        team.enter(code)
    partner = ladder.caller(TOKENS["partner"])
    partner.accept_invitation(team.create_invitation(), "partner")
    challenge = team.create_challenge(["owls"])
    wait_until(lambda: team.challenge(challenge.id).is_over)
    server = ["--server", ladder.server.address]
    terminal.run("tournament", "freeze", "--schedule", "knockout", "--rounds", 1, *server)
    ladder.server.wait_for("Finished tournament 3")
    terminal.run("admin", "download", "class.zip", *server)
    ladder.server.stop()
