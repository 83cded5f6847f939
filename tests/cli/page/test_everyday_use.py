"""Going on with a game, levels, Retry, and what a phone shows."""

import re

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)

# The second player is winning until move 6.
LOST_AT_SIX = "#seat=second&opponent=greedy&moves=5@b2+3@a2r90+2@c1+5@c2r270+1@a1+1@b1+3@a3+2@b3"
FIVE_BY_FIVE = "#game=five-by-five&opponent=nobody&moves=1@a1+15@b1+5@c3+3@d4"


def reopen(page, address):
    page.goto("about:blank")
    page.goto(address)


@pytest.mark.parametrize("site", ["offline", "served"], indirect=True)
def test_a_page_that_is_opened_again_goes_on_with_its_game(site, visit):
    page = visit(site + "#game=ring&opponent=nobody&moves=4@a1")
    expect(page.locator("#moves li")).to_have_count(1)
    reopen(page, site)
    expect(page.get_by_label("Position")).to_have_value("4@a1")
    expect(page.get_by_label("Game", exact=True)).to_have_value("ring")
    reopen(page, site + "#opponent=easy")
    expect(page.get_by_label("Game", exact=True)).to_have_value("standard")


def test_another_export_keeps_a_game_of_its_own(visit, cli, tmp_path):
    export = ["--format", "web", "--out", tmp_path / "page.html"]
    site = (tmp_path / "page.html").as_uri()
    cli("export", "master", *export)
    page = visit(site + "#opponent=nobody&moves=4@a1")
    expect(page.locator("#moves li")).to_have_count(1)
    cli("export", "level:0.25", *export)
    reopen(page, site)
    expect(page.locator("#far .who")).to_have_text("Level 0.25")
    expect(page.get_by_label("Position")).to_have_value("")
    cli("export", "master", *export)
    reopen(page, site)
    expect(page.get_by_label("Position")).to_have_value("4@a1")


def test_any_level_is_an_opponent(site, visit):
    page = visit(site + "#seat=second")
    slider = page.get_by_label("Level", exact=True)
    expect(page.locator("#detail")).to_contain_text("Medium played")
    expect(slider).to_be_hidden()
    page.get_by_label("Opponent").select_option(label="Any level")
    slider.fill("0.35")
    expect(page).to_have_url(re.compile("opponent=level%3A0.35"))
    page.get_by_label("Game", exact=True).select_option("ring")
    expect(page).to_have_url(re.compile("game=ring.*level%3A0.35.*moves="))
    page.reload()
    expect(page.locator("#detail")).to_contain_text("Level 0.35 played")
    expect(slider).to_have_value("0.35")
    page.goto(site + "#opponent=level:2")
    expect(page.get_by_role("alert")).to_contain_text("from 0 to 1")
    expect(page.locator("#far .who")).to_have_text("Level 0.35")


def test_after_a_step_retry_is_of_the_move_on_show(site, visit):
    page = visit(site + LOST_AT_SIX)
    expect(page.locator("#moves .result")).to_have_count(9)
    retry = page.locator("#replay")
    expect(retry).to_have_text("Retry move 6")
    for move in range(8, 1, -1):
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#headline")).to_have_text(f"After move {move}")
        if move % 2:
            expect(retry).to_be_hidden()
        else:
            expect(retry).to_have_text(f"Retry move {move}")
    retry.click()
    expect(page.locator("#headline")).to_have_text("After move 1")


# The arrows of a cell that its hint touches, and the smallest type of any hint.
OVERLAPS = """() => {
    const figures = [...document.querySelectorAll(".cell:has(.advised) .figure")];
    const touched = figures.flatMap((figure) => {
        const range = document.createRange();
        range.selectNodeContents(figure);
        const text = range.getBoundingClientRect();
        return [...figure.closest(".cell").querySelectorAll(".advised path")].filter((arrow) => {
            const { left, top, right, bottom } = arrow.getBoundingClientRect();
            return left < text.right && right > text.left && top < text.bottom && bottom > text.top;
        });
    });
    const sizes = figures.map((figure) => parseFloat(getComputedStyle(figure).fontSize));
    return [figures.length, touched.length, Math.min(...sizes)];
}"""


def test_hints_on_a_phone_can_be_read_either_way_up(site, visit):
    page = visit(site + FIVE_BY_FIVE + "&hints=on", has_touch=True, is_mobile=True)
    expect(page.locator("#best-0")).to_be_visible()
    page.tap("#held-0-4")
    for width, height in ((360, 660), (844, 340), (667, 320)):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        hints, touched, size = page.evaluate(OVERLAPS)
        assert (hints, touched) == (21, 0), width
        assert size >= 10, width
        assert page.locator("#cell-0").bounding_box()["width"] >= 42, width


def test_a_saved_design_is_in_the_list_of_games(site, visit):
    page = visit(site + "#view=design&game=standard")
    page.get_by_label("Hole at c2").click()
    page.get_by_label("Title of this draft").fill("<b>Mine")
    reopen(page, site + "#game=ring")
    games = page.get_by_label("Game", exact=True)
    games.select_option(label="<b>Mine")
    expect(page.get_by_label("c2: hole")).to_be_visible()
    page.reload()
    expect(games.locator("option:checked")).to_have_text("<b>Mine")


def test_the_list_of_moves_draws_each_stone_as_it_was_placed(site, visit):
    page = visit(site + FIVE_BY_FIVE.replace("15@b1", "15@b1r90"))
    expect(page.locator("#moves li")).to_have_count(4)
    for move, cell in enumerate((0, 1, 12, 18)):
        listed, placed = (
            page.locator(f"{place} .arrow").evaluate_all("(all) => all.map((a) => a.outerHTML)")
            for place in (f"#move-{move}", f"#cell-{cell}")
        )
        assert listed == placed != []


def test_a_long_walk_through_a_game_stays_within_safaris_limit(site, visit):
    page = visit(site + FIVE_BY_FIVE)
    expect(page.locator("#moves li")).to_have_count(4)
    changes, seconds = page.evaluate("""async () => {
        const [replace, began] = [history.replaceState.bind(history), performance.now()];
        let changes = 0;
        history.replaceState = (...how) => replace(...how, ++changes);
        for (let step = 0; step < 150; ++step) {
            const move = document.getElementById(`move-${step % 3}`);
            await move.onclick();
        }
        return [changes, (performance.now() - began) / 1000];
    }""")
    assert changes <= 50 + 50 * seconds / 30
    expect(page).to_have_url(re.compile("ply=3"))
