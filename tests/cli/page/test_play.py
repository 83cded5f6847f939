"""The page, played in headless Chromium."""

import json
import re
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from playwright.sync_api import expect

import boxilies

expect.set_options(timeout=30_000)

# The served page differs only in how it carries a call.
EITHER_WAY = pytest.mark.parametrize("site", ["offline", "served"], indirect=True)
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
# The second player is winning until move 6.
ALL_BUT_THE_LAST = "5@b2+3@a2r90+2@c1+5@c2r270+1@a1+1@b1+3@a3+2@b3"


def address(page):
    fields = parse_qs(urlsplit(page.evaluate("location.href")).fragment)
    return {name: values[0] for name, values in fields.items()}


def expect_moves(page, count):
    expect(page.locator("#moves li")).to_have_count(count)


@EITHER_WAY
def test_a_whole_game_by_mouse_and_hints_beats_the_perfect_player(site, visit, cli):
    page = visit(site)
    page.get_by_label("Opponent").select_option("perfect")
    page.click("#hints")
    for turn in range(5):
        expect_moves(page, 2 * turn)
        expect(page.locator("#best-0")).to_contain_text("+1")
        page.click("#best-0")
        page.click(".cell:has(.ghost)")
    expect(page.locator("#headline")).to_have_text("You win 5\N{EN DASH}4!")
    expect(page.locator("#review")).to_contain_text("You had a forced win from the start")
    moves = address(page)["moves"].split()
    solved = json.loads(cli("solve", "--all", "--json", "--moves", " ".join(moves[:8])).stdout)
    assert solved["margins"][moves[8]] == 1


def test_a_position_is_shown_and_taken_as_text(site, visit, cli):
    page = visit(site + "#game=any-stones&opponent=nobody")
    field = page.get_by_label("Position")
    expect(field).to_have_value(re.compile(r"deal=\d+"))
    assert field.input_value() == f"deal={address(page)['deal']}"

    text = "deal=4000000000 setup=(4@b2* 1@a1 2@c2 2@a3) 5@c3"
    field.fill(text)
    field.press("Enter")
    expect_moves(page, 1)
    page.click("#hints")
    solved = json.loads(cli("solve", "--game", "any-stones", "--moves", text, "--json").stdout)
    expect(page.locator("#best-0")).to_contain_text(str(abs(solved["margin"])))
    page.reload()
    # Every front end writes a set-up in one order.
    text = boxilies.Game.load("any-stones").new_state(text).text
    expect(field).to_have_value(text)

    field.fill("1@a1")
    field.press("Enter")
    expect(page.locator("#problem")).to_contain_text("deals its stones")
    expect(field).to_have_value(text)


def test_keyboard_alone_picks_turns_places_and_undoes(site, visit):
    page = visit(site + "#game=ring&opponent=greedy")
    expect(page.locator("#headline")).to_have_text("Your move")
    for key in ("3", "r", "r", "ArrowDown", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect_moves(page, 2)
    assert address(page)["moves"].startswith("3@b3r180 ")
    expect(page.locator("#cell-7")).to_be_focused()
    page.keyboard.press("u")
    expect_moves(page, 0)


def test_touch_enters_both_sides_at_phone_width(site, visit):
    page = visit(site + "#opponent=nobody", **PHONE)
    for target in ("#held-0-0", "#cell-0", "#held-1-2", "#held-1-2", "#turn", "#turn", "#cell-1"):
        page.tap(target)
    expect_moves(page, 2)
    assert address(page)["moves"] == "1@a1 3@b1r270"
    # Owners can be told apart without colour: by label, and by the mark on the stone.
    expect(page.get_by_label("a1: Second player, arrows 1 north").locator("circle")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_dragged_stone_previews_and_animates_its_capture(site, visit):
    page = visit(site + "#opponent=nobody&moves=1@a1", reduced_motion="no-preference")
    page.hover("#held-1-3")
    page.evaluate("""() => {
        const animate = Element.prototype.animate;
        window.animated = new Set();
        Element.prototype.animate = function (...how) {
            animated.add(this.parentNode.id);
            return animate.apply(this, how);
        };
    }""")
    page.mouse.down()
    page.hover("#cell-1", force=True)
    expect(page.locator("#cell-0")).to_have_class(re.compile("threatened"))
    page.mouse.up()
    expect(page.locator("#detail")).to_contain_text("played b1 and took a1")
    assert page.evaluate("[...animated].sort()") == ["cell-0", "cell-1"]
    expect(page.locator("#cell-0 .stone.seat0")).to_have_count(0)


@EITHER_WAY
def test_the_review_marks_where_the_game_was_lost(site, visit, cli):
    page = visit(f"{site}#seat=second&opponent=greedy&moves={ALL_BUT_THE_LAST}")
    expect(page.locator("#review")).to_contain_text("You lost the game at move 6: 1@b1")
    expect(page.locator(".decisive")).to_contain_text("1@b1?")
    page.click("#replay")
    page.click(".cell:has(.ghost)")
    expect_moves(page, 7)
    line = " ".join(address(page)["moves"].split()[:6])
    assert json.loads(cli("solve", "--json", "--moves", line).stdout)["margin"] < 0


@EITHER_WAY
def test_the_address_brings_back_a_dealt_game(site, visit):
    page = visit(site + "#opponent=easy")
    page.get_by_label("Game", exact=True).select_option("any-stones")
    expect(page).to_have_url(re.compile("deal="))
    page.get_by_label("You play").select_option("second")
    expect_moves(page, 1)
    again = visit(page.evaluate("location.href"))
    expect_moves(again, 1)
    assert again.locator("#table").aria_snapshot() == page.locator("#table").aria_snapshot()


@EITHER_WAY
def test_a_bad_link_says_what_is_wrong(site, visit):
    page = visit(site + "#moves=1@a1+2@a1")
    expect(page.get_by_role("alert")).to_contain_text("a1 is taken")
    page.get_by_role("link", name="Start afresh").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("#headline")).to_have_text("Your move")


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("#moves=1@a1+2@a1", "a1 is taken"),
        ("#game=%7B%22board", "damaged or cut short"),
        ("#game=nothing", "not a game here"),
        ("#moves=1@a1&ply=7", "its game has 1"),
        ("#setup=1@a1+1@a1", "In the set-up"),
        ("#view=setup&placed=0:1@a1+1:1@a1", "can't be placed"),
        ("#view=design&game=%7B%22board%22:%229x9%22%7D", "from 1 to 8"),
    ],
)
def test_after_a_bad_link_the_game_in_progress_stays(site, visit, link, cause):
    page = visit(site + "#opponent=nobody&moves=4@b2")
    expect_moves(page, 1)
    for reloads in (False, True):
        if reloads:
            page.goto("about:blank")
        page.goto(site + link)
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect_moves(page, 1)
        assert address(page)["moves"] == "4@b2"


def test_an_opponent_is_played_or_it_is_said_why_not(site, visit):
    page = visit(site + "#game=four-by-four&opponent=hard&seat=second")
    expect(page.locator("#detail")).to_contain_text("Hard played")
    page.goto(site + "#game=four-by-four&opponent=perfect")
    expect(page.get_by_role("alert")).to_contain_text("'perfect' doesn't play this game, so Medium")


def test_the_review_is_stepped_through_and_a_reload_keeps_the_game_and_the_ply(site, visit):
    page = visit(f"{site}#seat=second&opponent=greedy&moves={ALL_BUT_THE_LAST}")
    expect(page.locator("#moves .result")).to_have_count(9)
    moves = address(page)["moves"]
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    for _ in range(2):
        expect(page.locator("#headline")).to_have_text("After move 6")
        expect(page.locator("#detail")).to_contain_text("1@b1 leads to a loss")
        better = re.search(r"Better was \d@(..)", page.inner_text("#detail"))[1]
        expect(page.get_by_label(f"{better}:").locator(".better")).to_be_visible()
        assert (address(page)["moves"], address(page)["ply"]) == (moves, "6")
        page.reload()
    # The second player's lead, whoever moved.
    expect(page.locator("#move-4 .result")).to_contain_text("+")
    expect(page.locator("#move-5 .result")).to_contain_text("\N{MINUS SIGN}")
    expect(page.locator("#graph .line")).to_have_count(9)
    expect(page.locator("#graph .estimate")).to_have_count(0)
    expect(page.locator("#graph circle")).to_have_count(page.locator("#moves .costly").count())
    page.click("#graph", position={"x": 1, "y": 9})
    expect(page.locator("#headline")).to_have_text("At the start")


def test_an_unfinished_game_beyond_the_solver_is_reviewed_in_estimates(site, visit):
    page = visit(site + "#game=five-by-five&opponent=nobody&moves=1@c3+5@c2")
    page.click("#start-review")
    expect(page.locator("#graph .estimate")).to_have_count(2)
    expect(page.locator("#move-1 .result")).to_contain_text("\N{ALMOST EQUAL TO}")


def test_each_cell_shows_the_picked_stones_best_turn(site, visit, cli):
    page = visit(site + "#opponent=nobody&moves=4@b2+3@b1r180&hints=on")
    expect(page.locator("#held-0-2 .result")).to_have_text("+1")
    page.keyboard.press("3")
    page.locator(".cell:has(.win)").first.click()
    expect_moves(page, 3)
    assert (
        json.loads(cli("solve", "--json", "--moves", address(page)["moves"]).stdout)["margin"] < 0
    )


def test_equal_stones_are_one_stack_and_one_move(site, visit):
    page = visit(site + "#game=four-by-four&opponent=nobody&moves=1@a1+6@b1&hints=on")
    expect(page.locator("#best-3")).to_be_visible()
    expect(page.locator("#near .held")).to_have_count(5)
    expect(page.locator("#near .copies")).to_have_count(4)
    slots = [
        int(text.split("@")[0]) for text in page.locator("#best-moves button").all_inner_texts()
    ]
    assert set(slots) <= {2, 3, 4, 5, 6}
    page.click("#held-0-0")
    page.click("#cell-15")
    expect_moves(page, 3)
    assert address(page)["moves"].split()[2].startswith("6@d4")


def test_a_position_is_set_up_without_its_moves(site, visit, cli):
    page = visit(site + "#opponent=nobody")
    page.click("#to-setup")
    expect(page.locator("#headline")).to_have_text("Set up a position")
    for target in ("#held-1-2", "#turn", "#turn", "#cell-1"):
        page.click(target)
    expect(page.locator("#setup-done")).to_be_disabled()
    page.reload()
    for target in ("#held-0-3", "#cell-4", "#cell-4", "#held-0-0", "#cell-8", "#cell-8", "#cell-8"):
        page.click(target)
    page.click("#setup-done")
    expect(page.get_by_label("b2: Second player")).to_be_visible()
    # These moves lead to the same position.
    solved = json.loads(cli("solve", "--all", "--json", "--moves", "4@b2 3@b1r180").stdout)
    expect(page.locator("#best-0 .result")).to_have_text(f"{solved['margin']:+}")
    assert address(page)["setup"] == "4@b2* 3@b1r180"
    page.click("#best-0")
    page.click(".cell:has(.ghost)")
    page.click("#start-review")
    expect(page.locator("#review")).to_have_text("No costly moves so far.")


MANY_STONES = [[slot % 6, slot // 6, 9, 1] for slot in range(35)]
OUTSIDE = """() => [...document.querySelectorAll(
        "#board, .hand > *, .nameplate, #actions > *, #headline, #graph")].filter((node) => {
    const { left, top, right, bottom, width } = node.getBoundingClientRect();
    const seen = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return width > 0 && (left < 0 || top < 0 || right > innerWidth || bottom > innerHeight ||
        !node.contains(seen));
}).map((node) => node.id || node.className)"""


@pytest.mark.parametrize(
    "game",
    [
        "standard",
        "five-by-five",
        {"board": "1x8", "stones": "random"},
        {"board": "8x8", "stones": MANY_STONES, "stone_rule": "free"},
    ],
    ids=["3x3", "5x5", "1x8", "8x8"],
)
def test_board_hands_and_buttons_fit_the_screen(site, visit, game):
    text = game if isinstance(game, str) else quote(json.dumps(game))
    page = visit(f"{site}#game={text}&deal=0&opponent=nobody&moves=1@a1&review=on")
    expect(page.locator("#graph")).to_be_visible()
    for width, height in (
        (390, 664),
        (844, 340),
        (740, 340),
        (1366, 657),
        (1440, 900),
        (768, 1024),
    ):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        assert page.evaluate(OUTSIDE) == [], (width, height)
        assert page.locator("#cell-0").bounding_box()["width"] >= 20, (width, height)


def test_names_stay_text(site, visit):
    name = '"><img src=x id=injected>'
    stones = [{"name": name, "arrows": [1, 0, 0, 0]}]
    game = {"board": "2x1", "stones": stones, "stone_rule": "free"}
    page = visit(f"{site}#game={quote(json.dumps(game))}")
    expect(page.locator("#near .name")).to_have_text(name)
    page.get_by_role("link", name="Design").click()
    expect(page.get_by_label("Name of stone 1")).to_have_value(name)
    page.get_by_label("Arrows", exact=True).select_option("official")
    page.click("#draft-0-0-fewer-north")
    expect(page.locator("#verdict")).to_contain_text(name)
    expect(page.locator("#injected")).to_have_count(0)
