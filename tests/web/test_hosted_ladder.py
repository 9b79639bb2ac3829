"""Students and the admin use a hosted ladder in a browser."""

import re
import tarfile
import zipfile

import pytest
from playwright.sync_api import expect

from plyground_agents.transport.tokens import config_folder
from support.browser import AWKWARD, is_wider_than_its_window, pages_of
from support.ladder import Ladder, agent_source, needs_sandbox
from support.terminal import wait_until

pytestmark = [needs_sandbox, pytest.mark.slow]

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"
ROSTER = f"id,name\ns1,Ada {MARKUP}\ns2,Grace\ns3,Edsger\n"
BROKEN = agent_source(f"raise KeyError({MARKUP!r})")
MENDED = agent_source(f"print({AWKWARD!r}); return turn.moves[0]")


@pytest.fixture
def course(terminal):
    """A private ladder with a roster, with its pages' URL and each student's token."""
    roster = terminal.write("roster.csv", ROSTER)
    # The ladder's own agent wins at least once in each round, so losses fill more than a page.
    ladder = Ladder(terminal, "--roster", roster, "--rounds", 21, web=True)
    tokens = {person.student: person.token for person in ladder.admin.course().people}
    return ladder, pages_of(ladder.server), tokens


def press(page, name, within="main"):
    button = page.locator(within).get_by_role("button", name=name, exact=True)
    button.wait_for()
    assert not is_wider_than_its_window(page)
    button.click()


def open_link(page, link):
    page.goto(link)
    page.locator("#offer").get_by_role("button", name="Sign in").click()
    page.wait_for_url(re.compile("/my-agent|/admin"))


def upload(page, source, name="agent.py"):
    file = {"name": name, "mimeType": "text/plain", "buffer": source.encode()}
    page.locator("[name=file]").set_input_files(file)
    press(page, "Upload")


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_from_a_personal_link_to_a_loss_and_its_log(course, open_page, screen):
    ladder, site, tokens = course
    page, requested = open_page(expected=[400], **screen), []
    page.on("request", lambda sent: requested.append(sent.url))
    page.goto(f"{site}/sign-in#{tokens['s1']}")
    expect(page.locator("#offer")).to_contain_text(f"signs you in as Ada {MARKUP}.")
    assert page.url == f"{site}/sign-in"
    assert not page.context.cookies()
    press(page, "Sign in", "#offer")
    page.get_by_label("Team name").fill(AWKWARD)
    press(page, "Create the team")
    expect(page.get_by_role("heading", level=1)).to_have_text(AWKWARD)

    upload(page, "An essay.", "essay.txt")
    expect(page.locator("#upload .problem")).to_contain_text("Upload a .py file")
    upload(page, BROKEN, f"{MARKUP}.py")
    latest = page.locator("#latest-uploads")
    expect(latest.locator(".badge")).to_have_text("failed")
    expect(latest.locator(".report")).to_contain_text(f"KeyError: '{MARKUP}'")
    expect(latest.get_by_role("link")).to_have_text(f"{MARKUP}.py")
    upload(page, MENDED)
    expect(latest.locator(".badge")).to_have_text("entered")
    expect(page.locator("#quota")).to_contain_text("2 of 20")

    ladder.caller(tokens["s1"]).first_loss()
    expect(page.locator("#place")).to_contain_text("2nd of 2")
    page.locator("#losses .watch").first.click()
    expect(page.locator("#logs .report")).to_contain_text(AWKWARD)
    expect(page.locator("#review-summary")).to_contain_text(re.compile("blunder|mistake|optimal"))
    assert not is_wider_than_its_window(page)
    assert not [url for url in requested if tokens["s1"] in url]

    page.get_by_role("link", name="My agent").click()
    press(page, "Sign out")
    expect(page.locator("#paste")).to_be_visible()
    assert not page.context.cookies()


def test_a_team_forms_without_a_roster_and_uses_its_versions(terminal, open_page):
    ladder = Ladder(terminal, "--private", web=True)
    site, owner = pages_of(ladder.server), open_page(expected=[401, 403], **LAPTOP)
    owner.goto(site)
    owner.get_by_label("Team name").fill("pair")
    owner.get_by_label("Join code").fill("a guess")
    press(owner, "Create the team")
    expect(owner.locator("#new-team .problem")).to_contain_text("That join code is wrong")
    owner.get_by_label("Join code").fill((config_folder() / "join-code").read_text().strip())
    press(owner, "Create the team")
    link = owner.locator("#new-link").inner_text()
    assert ladder.caller(link.partition("#")[2]).caller().team == "pair"

    helper = f"{'long' * 30}/é.txt"
    terminal.write("mine/agent.py", MENDED)
    for name in (helper, ".git/config", "env/pyvenv.cfg"):
        terminal.write(f"mine/{name}", "Some text.")
    owner.locator("[name=folder]").set_input_files(terminal.folder / "mine")
    press(owner, "Upload")
    expect(owner.locator("#latest-uploads .badge")).to_have_text("entered")
    with owner.expect_download() as download:
        owner.get_by_role("link", name="Download", exact=True).click()
    assert download.value.suggested_filename == "mine.tar.gz"
    with tarfile.open(download.value.path()) as archive:
        assert sorted(archive.getnames()) == ["mine/agent.py", f"mine/{helper}"]

    press(owner, "Invite a partner")
    partner = open_page(**PHONE)
    expect(owner.locator("#invitation")).to_contain_text("/join#")
    partner.goto(owner.locator("#invitation").inner_text())
    partner.get_by_label("Your name").fill(MARKUP)
    press(partner, "Join the team")
    assert partner.locator("#new-link").inner_text() != link
    upload(partner, agent_source("return turn.moves[-1]"))
    rows = partner.locator("#versions tbody tr")
    expect(rows).to_have_count(2)
    press(partner, "Use this one")
    expect(rows.filter(has_text="playing")).to_contain_text(
        ladder.admin.team("pair").uploads[1].version[6:16]
    )

    press(partner, "Challenge")
    expect(partner.locator("#played-challenges .watch")).to_have_count(2)
    partner.locator("#played-challenges .watch").first.click()
    expect(partner.locator(".breadcrumb")).to_contain_text("unrated")
    partner.get_by_role("link", name="Challenge").click()
    expect(partner.locator("main")).to_contain_text("unrated")
    expect(partner.locator(".ticker li")).to_have_count(2)

    owner.reload()
    expect(owner.locator("#members")).to_contain_text(MARKUP)
    press(owner, "Remove")
    expect(owner.locator("#members li")).to_have_count(1)
    partner.goto(f"{site}/my-agent")
    expect(partner.get_by_role("heading", level=1)).to_have_text("Name your team")


def test_the_admin_runs_the_course(course, open_page):
    ladder, site, tokens = course
    team = ladder.team(AWKWARD, tokens["s1"])
    team.submit(BROKEN)
    team.enter(MENDED)
    student = open_page(expected=[401])
    student.goto(f"{site}/join#{team.create_invitation()}")
    student.get_by_label("Your personal link or code").fill(f" {site}/sign-in#{tokens['s2']} ")
    press(student, "Join the team")
    expect(student.get_by_role("heading", level=1)).to_have_text(AWKWARD)

    # A link never replaces a session by itself.
    student.goto(f"{site}/sign-in#{tokens['s3']}")
    expect(student.locator("#offer")).to_contain_text("You are now signed in as Grace")
    student.get_by_role("link", name="Cancel").click()
    expect(student.locator(".account")).to_contain_text("Grace")
    student.goto(site)

    page = open_page(expected=[400, 401, 422], **LAPTOP)
    page.goto(f"{site}/admin")
    page.get_by_label("Personal link or code").fill(ladder.admin.token)
    press(page, "Sign in", "#paste")
    page.get_by_text("Why it failed").click()
    expect(page.locator("#failures .report")).to_contain_text(MARKUP)
    expect(page.locator("#teams")).to_contain_text("2 of 20")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download all code").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert MENDED.encode() in map(archive.read, archive.namelist())

    page.locator("#teams").get_by_role("link", name=AWKWARD).click()
    for field, typed, shown, place in [
        ("deadline", "tomorrow", "Write a date, a time and a zone", "#deadline-form"),
        ("deadline", "2999-03-08 17:00 UTC", "extended for this team", "#deadline"),
        ("uploads_per_day", "2", "2 of 2 ", "#quota"),
        ("team_disk", "plenty", "is not a size", "#team_disk-form"),
        ("team_disk", "300MB", "of 300 MB", "#quota"),
    ]:
        page.locator(f"#{field}-form [name={field}]").fill(typed)
        press(page, "Save", f"#{field}-form")
        expect(page.locator(place)).to_contain_text(shown)
    press(page, "Reset all")
    expect(page.locator("#quota")).to_contain_text("2 of 20")
    press(page, "Withdraw")
    expect(page.get_by_role("heading", level=1)).to_contain_text("withdrawn")
    assert team.team().is_withdrawn
    press(page, "Let back in")
    expect(page.get_by_role("heading", level=1)).to_have_text(AWKWARD)
    earlier = team.losses(before_id=wait_until(lambda: team.losses().next_before_id)).losses
    page.reload()
    page.get_by_role("link", name="See all").click()
    page.get_by_role("link", name="Earlier losses").click()
    page.get_by_role("link", name=f"Replay match {earlier[-1].id}", exact=True).click()
    expect(page.locator("#logs .report")).to_contain_text(AWKWARD)

    page.goto(f"{site}/admin/people")
    row = page.locator(".people li").filter(has_text="Grace")
    expect(row.locator("pre")).to_have_text(f"{site}/sign-in#{tokens['s2']}")
    row.get_by_role("button", name="Replace link").click()
    expect(row.locator("pre")).not_to_contain_text(tokens["s2"])
    student.goto(site)
    expect(student.locator("main")).to_contain_text("no longer works")
    open_link(student, row.locator("pre").inner_text())
    expect(student.get_by_role("heading", level=1)).to_have_text(AWKWARD)
