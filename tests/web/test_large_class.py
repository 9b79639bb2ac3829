"""The pages of results, for a class of 150 whose names differ only at their ends."""

import re
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from plyground_common.times import parse_time
from support.browser import LAPTOP, PHONE, api, barriers_at, in_both_browsers, pages_of, saved
from support.stored import create, play, record_rounds, terminal_in, writing

pytestmark = pytest.mark.xdist_group("large class")  # So that the database is made only once.

TEAMS = [f"cs440-fall-team-{number:02}" for number in range(1, 151)]
FIVE, DOZEN, SWISS, KNOCKOUT, LADDER, CLOSED_DOZEN = range(1, 7)
SVG = "{http://www.w3.org/2000/svg}"

# The names of which a part is outside an element that hides what overflows it.
CUT_NAMES = """() => [...document.querySelectorAll("main bdi:not(.visually-hidden)")]
    .filter((name) => {
        for (let box = name; box; box = box.parentElement) {
            const hides = getComputedStyle(box).overflowX === "hidden";
            if (hides && box.scrollWidth > box.clientWidth) return true;
        }
    })
    .map((name) => name.textContent)"""


def round_of_five(has_upset):
    """Each team beats the later ones as first, and draws as second, but the last always loses."""
    matches = []
    for place, better in enumerate(TEAMS[:5], 1):
        for worse in TEAMS[place:5]:
            always_loses = worse == TEAMS[4] and not (has_upset and place == 4)
            matches += [(better, worse, 1), (worse, better, -1 if always_loses else 0)]
    return matches


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with terminal_in(tmp_path_factory.mktemp("class")) as terminal:
        with writing(terminal) as session:
            create(session, "round-robin", TEAMS[:5], rounds=6)
            record_rounds(session, FIVE, [round_of_five(number == 5) for number in range(1, 7)])
            play(session, create(session, "round-robin", TEAMS[:12], open=True), 6)
            play(session, create(session, "swiss", TEAMS, rounds=3), 6)
            play(session, create(session, "knockout", TEAMS, rounds=1), 6)
            play(session, create(session, "ladder", TEAMS, open=True), 160)
            play(session, LADDER, 0, retiring=TEAMS[1])
            play(session, create(session, "round-robin", TEAMS[:12]), 12)
        yield terminal


@pytest.fixture(scope="module")
def server(stored):
    return stored.serve(web=True)


@pytest.fixture(scope="module")
def site(server):
    return pages_of(server)


def shown_names(page, table):
    return page.locator(f"{table} tbody th:visible bdi")


@pytest.mark.slow
@in_both_browsers
def test_a_phone_cuts_no_name_and_says_what_scrolls(open_page, site):
    page = open_page(viewport=PHONE)
    for path in [FIVE, f"{FIVE}/matches", f"{SWISS}/stages", f"{KNOCKOUT}/stages"]:
        page.goto(f"{site}/tournaments/{path}")
        assert page.locator("main bdi").count() > 10
        assert page.evaluate(CUT_NAMES) == [], path
    page.goto(f"{site}/tournaments/{CLOSED_DOZEN}/cross-table")
    expect(page.locator("thead bdi:visible")).to_have_count(12)
    expect(page.get_by_text("Scroll sideways")).to_be_visible()
    page.set_viewport_size(LAPTOP)
    expect(page.get_by_text("Scroll sideways")).to_be_hidden()


@pytest.mark.slow
@in_both_browsers
def test_a_search_is_typed_survives_updates_and_is_in_the_address(page, server, site, request):
    number = {"chromium": 77, "firefox": 78}[request.node.callspec.params["browser"]]
    page.goto(f"{site}/tournaments/{LADDER}")
    box = page.get_by_role("searchbox", name="Find an agent")
    box.focus()
    page.keyboard.type(f"TEAM-{number}")
    expect(shown_names(page, "#standings")).to_have_text([TEAMS[number - 1]])

    latecomer = f"team-{number}-in-late"  # The browsers share the ladder.
    server.join(latecomer).drop()
    expect(shown_names(page, "#standings").filter(has_text=latecomer)).to_be_visible()
    expect(shown_names(page, "#standings").filter(has_not_text=f"team-{number}")).to_have_count(0)
    page.keyboard.type("-in")  # The box still has its text and the focus.
    expect(box).to_have_value(f"TEAM-{number}-in")
    expect(page).to_have_url(f"{site}/tournaments/{LADDER}#find=TEAM-{number}-in")
    page.reload()
    expect(shown_names(page, "#standings").filter(has_not_text=f"{number}-in")).to_have_count(0)
    box.press("Enter")
    expect(page.locator("#standings a:focus")).to_contain_text(f"team-{number}-in")
    box.press("Escape")
    expect(shown_names(page, "#standings").filter(has_text=TEAMS[0])).to_be_visible()


@pytest.mark.slow
@in_both_browsers
@pytest.mark.parametrize("path", [f"{SWISS}/stages", KNOCKOUT, f"{SWISS}/cross-table"])
def test_a_search_leads_to_the_part_that_has_the_name(page, site, path):
    page.goto(f"{site}/tournaments/{path}#find=team-70")
    expect(page.locator("#finder output")).to_have_text("None here")
    page.get_by_role("searchbox").press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#finder output")).to_have_text("1 found")
    expect(page.locator("[data-found=yes]:visible").first).to_contain_text(TEAMS[69])


@pytest.mark.slow
def test_a_search_leads_to_a_retired_version_and_to_an_early_loser(page, site):
    page.goto(f"{site}/tournaments/{LADDER}#find=team-02")
    page.locator(".elsewhere").get_by_role("link", name="retired versions").click()
    expect(shown_names(page, "#standings")).to_have_text([TEAMS[1]])

    page.goto(f"{site}/tournaments/{KNOCKOUT}/stages?stage=3#find=team-150")
    page.locator(".elsewhere").get_by_role("link", name="Stage 1").click()
    expect(page.locator("#ties [data-found=yes]")).to_contain_text(TEAMS[149])


@pytest.mark.slow
def test_a_dozen_rows_all_show_and_the_bars_have_a_scale(open_page, site):
    page = open_page(viewport=LAPTOP)
    page.goto(f"{site}/tournaments/{CLOSED_DOZEN}")
    region = page.get_by_role("region", name="Standings")
    assert region.evaluate("region => region.scrollHeight - region.clientHeight") == 0
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        assert page.locator(".axis text:visible").count() >= 2


@pytest.mark.slow
@in_both_browsers
def test_a_copy_is_dated_claims_no_play_and_can_be_searched(page, stored, site, tmp_path):
    page.goto(f"{site}/tournaments/{DOZEN}")
    expect(page.locator(".progress .badge")).to_have_text("running, open")
    stored.run("export", "--site", tmp_path / "copy", "--tournament", DOZEN)
    for name in ["tournaments", f"tournaments-{DOZEN}-matches", "index"]:
        page.goto((tmp_path / f"copy/{name}.html").as_uri())
        assert not re.search("running|open|live|Waiting", page.locator("main").inner_text())
        for place in ("#copied", "main"):
            shown = parse_time(page.locator(f"{place} time").first.inner_text())
            assert timedelta(0) <= datetime.now(UTC) - shown < timedelta(hours=1)
    expect(page.locator(".progress .badge")).to_have_text("unfinished")
    page.get_by_role("searchbox").fill("team-11")
    expect(shown_names(page, "#standings")).to_have_text([TEAMS[10]])
    expect(page).to_have_url(re.compile(r"index\.html#find=team-11$"))


@pytest.mark.slow
@in_both_browsers
def test_charts_are_saved_as_they_are_shown_and_the_history_has_no_jump(open_page, site):
    def drawing_of(what):
        return ElementTree.fromstring(saved(page, f"Save the {what} as SVG")[1])

    def texts_in(drawing):
        return [text.text for text in drawing.iter(f"{SVG}text")]

    page = open_page(viewport=LAPTOP)
    page.goto(f"{site}/tournaments/{FIVE}")
    history = drawing_of("rating history")
    assert set(texts_in(history)) > {*TEAMS[:5], "Elo by round"}
    line = next(history.iter(f"{SVG}polyline")).get("points").split()
    heights = [float(point.partition(",")[2]) for point in line]
    assert len(heights) == 6
    assert abs(heights[4] - heights[3]) < 5  # In pixels, as the last team stops being a bound.

    standings = drawing_of("standings")
    rows = api(f"{site}/api/tournaments/{FIVE}/leaderboard")["standings"]
    assert set(texts_in(standings)) > {f"{row['elo']:.0f}" for row in rows}
    assert len(standings.findall(f"{SVG}circle")) == 5
    cross = drawing_of("cross-table")
    assert texts_in(cross).count("75%") == 6
    assert len({shape.get("fill") for shape in cross.iter(f"{SVG}rect")}) > 3
    name, content = saved(page, "Save the standings as PNG")
    assert (name, content[:4]) == (f"tournament-{FIVE}-standings.png", b"\x89PNG")

    page.goto(f"{site}/tournaments/{KNOCKOUT}/stages")
    bracket = drawing_of("bracket")
    assert TEAMS[0] in texts_in(bracket)
    assert len(bracket.findall(f"{SVG}polyline")) > page.locator(".bracket .link").count()


@pytest.mark.slow
@in_both_browsers
def test_no_page_has_a_barrier(page, site):
    of_five = ["", "/matches", "/cross-table", "/versions/1"]
    paths = [f"tournaments/{FIVE}{rest}" for rest in of_five]
    paths += [f"tournaments/{id}#find=team-1" for id in (SWISS, KNOCKOUT, LADDER)]
    paths += [f"tournaments/{LADDER}/versions/2", f"tournaments/{DOZEN}/cross-table"]
    for path in [*paths, "tournaments", "connect", "api"]:
        assert barriers_at(page, f"{site}/{path}") == {}, path
