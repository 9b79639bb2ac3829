"""A private course's pages: their barriers, their search, their chart and their commands."""

import shlex
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from support.browser import barriers_at, in_both_browsers, pages_of, saved
from support.ladder import Ladder, agent_source, needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.slow, in_both_browsers]

ROSTER = "id,name\n" + "".join(f"s{number},Zoë {number:03}\n" for number in range(1, 151))


def sign_in(page, site, token):
    page.goto(f"{site}/sign-in")
    page.get_by_label("Personal link or code").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    expect(page.locator("#paste")).to_have_count(0)


def test_a_course_of_150(open_page, terminal):
    ladder = Ladder(terminal, "--roster", terminal.write("roster.csv", ROSTER), web=True)
    site, people = pages_of(ladder.server), ladder.admin.course().people
    teams = [ladder.team(f"cs440-fall-team-{n:02}", people[n].token) for n in range(12)]
    teams[1].submit(agent_source("raise KeyError"))
    teams[0].enter()
    teams[0].first_loss()

    student = open_page()
    for path in ("sign-in", "join"):
        assert barriers_at(student, f"{site}/{path}") == {}, path
    sign_in(student, site, teams[0].token)
    assert b"<polyline" in saved(student, "Save the place over time as SVG")[1]
    for path in ("my-agent", "losses", "api", "connect"):
        assert barriers_at(student, f"{site}/{path}") == {}, path

    # pip cannot sign in, and a student in the roster has a link but no join code.
    assert "pip install ./plyground-" in student.locator("#install-commands").inner_text()
    join = student.locator("#join").inner_text().replace("my-agent", "cs440-fall-team-02")
    terminal.write("mine.py", agent_source())
    joining = shlex.split(join.replace("LINK", f"{site}/sign-in#{teams[2].token}"))
    terminal.start(*joining[1:]).wait_for("Connected as cs440-fall-team-02")
    student.goto(f"{site}/api")
    program = student.locator("#python").inner_text().replace("CODE", teams[0].token)
    assert "team-00" in subprocess.check_output([sys.executable, "-c", program], text=True)

    admin = open_page()
    sign_in(admin, site, ladder.admin.token)
    admin.get_by_role("searchbox").fill("team-07")
    expect(admin.locator("#teams tbody th:visible a")).to_have_text(["cs440-fall-team-07"])
    for path in ("admin", "admin/team?name=cs440-fall-team-01", "admin/people#find=zoe+14"):
        assert barriers_at(admin, f"{site}/{path}") == {}, path
    expect(admin.locator("#people > li:visible")).to_have_count(10)
    terminal.run(*shlex.split(admin.locator("#links-command").inner_text())[1:])
    assert f"{site}/sign-in#{teams[0].token}" in (terminal.folder / "links.csv").read_text()
