"""The page of `serve`, played in headless Chromium."""

import json
import re
from urllib.parse import parse_qs, quote, urlsplit

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
# The second player is winning until move 6.
ALL_BUT_THE_LAST = "5@b2+3@a2r90+2@c1+5@c2r270+1@a1+1@b1+3@a3+2@b3"


def address(page):
    fields = parse_qs(urlsplit(page.evaluate("location.href")).fragment)
    return {name: values[0] for name, values in fields.items()}


def expect_moves(page, count):
    expect(page.locator("#moves li")).to_have_count(count)


def test_a_whole_game_by_mouse_and_hints_beats_the_perfect_player(server, visit, cli):
    page = visit(server + "/")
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


def test_keyboard_alone_picks_turns_places_and_undoes(server, visit):
    page = visit(server + "/#game=ring&opponent=greedy")
    expect(page.locator("#headline")).to_have_text("Your move")
    for key in ("3", "r", "r", "ArrowDown", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect_moves(page, 2)
    assert address(page)["moves"].startswith("3@b3r180 ")
    expect(page.locator("#cell-7")).to_be_focused()
    page.keyboard.press("u")
    expect_moves(page, 0)


def test_touch_enters_both_sides_at_phone_width(server, visit):
    page = visit(server + "/#opponent=nobody", **PHONE)
    for target in ("#held-0-0", "#cell-0", "#held-1-2", "#held-1-2", "#turn", "#turn", "#cell-1"):
        page.tap(target)
    expect_moves(page, 2)
    assert address(page)["moves"] == "1@a1 3@b1r270"
    # Owners can be told apart without colour: by label, and by the mark on the stone.
    expect(page.get_by_label("a1: Second player, arrows 1 north").locator("circle")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_dragged_stone_previews_and_animates_its_capture(server, visit):
    page = visit(server + "/#opponent=nobody&moves=1@a1", reduced_motion="no-preference")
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


def test_the_review_marks_where_the_game_was_lost(server, visit, cli):
    page = visit(f"{server}/#seat=second&opponent=greedy&moves={ALL_BUT_THE_LAST}")
    expect(page.locator("#review")).to_contain_text("You lost the game at move 6: 1@b1")
    expect(page.locator(".decisive")).to_contain_text("1@b1?")
    page.click("#replay")
    page.click(".cell:has(.ghost)")
    expect_moves(page, 7)
    line = " ".join(address(page)["moves"].split()[:6])
    assert json.loads(cli("solve", "--json", "--moves", line).stdout)["margin"] < 0


def test_the_address_brings_back_a_dealt_game(server, visit):
    page = visit(server + "/#opponent=easy")
    page.get_by_label("Game", exact=True).select_option("any-stones")
    expect(page).to_have_url(re.compile("deal="))
    page.get_by_label("You play").select_option("second")
    expect_moves(page, 1)
    again = visit(page.evaluate("location.href"))
    expect_moves(again, 1)
    assert again.locator("#table").aria_snapshot() == page.locator("#table").aria_snapshot()


def test_a_bad_link_says_what_is_wrong(server, visit):
    page = visit(server + "/#moves=1@a1+2@a1")
    expect(page.get_by_role("alert")).to_contain_text("a1 is taken")
    page.get_by_role("link", name="Start afresh").click()
    expect(page.locator("#headline")).to_have_text("Your move")


def test_names_stay_text(server, visit):
    name = '"><img src=x id=injected>'
    stones = [{"name": name, "arrows": [1, 0, 0, 0]}]
    game = {"board": "2x1", "stones": stones, "stone_rule": "free"}
    page = visit(f"{server}/#game={quote(json.dumps(game))}")
    expect(page.locator("#near .name")).to_have_text(name)
    page.get_by_role("link", name="Design").click()
    expect(page.get_by_label("Name of stone 1")).to_have_value(name)
    page.get_by_label("Arrows", exact=True).select_option("official")
    page.click("#draft-0-0-fewer-north")
    expect(page.locator("#verdict")).to_contain_text(name)
    expect(page.locator("#injected")).to_have_count(0)


def test_the_editor_judges_a_design_saves_it_and_plays_it(server, visit, cli, tmp_path):
    page = visit(f"{server}/#view=design&game={quote(json.dumps({'board': '3x2'}))}")
    page.get_by_label("Hole at c2").click()
    side = page.locator("#draft-0-0-more-east")
    size = side.bounding_box()["width"]
    side.click(position={"x": 0.85 * size, "y": 0.5 * size})
    expect(page.locator("#verdict")).to_contain_text("breaks a rule")
    expect(page.locator("#download")).to_be_disabled()
    page.click("#draft-0-0-fewer-north")
    expect(page.locator("#verdict h2")).to_contain_text("With perfect play")

    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "design.yaml")
    verdict = json.loads(cli("design", "--game", tmp_path / "design.yaml", "--json").stdout)
    assert verdict["stones"][0]["arrows"] == [0, 1, 0, 0]
    expect(page.locator("#verdict h2")).to_have_text(verdict["headline"])
    cells = [
        cell for board in verdict["openings"]["boards"] for row in board["cells"] for cell in row
    ]
    shown = page.locator(".map > *").evaluate_all(
        "cells => cells.map(cell => cell.matches('.win'))"
    )
    assert shown == [bool(cell and cell["winning"]) for cell in cells]

    page.get_by_label("Rows", exact=True).select_option("1")
    page.set_input_files("#file", tmp_path / "design.yaml")
    expect(page.get_by_label("Rows", exact=True)).to_have_value("2")
    page.click("#play-design")
    expect(page.locator("#board button.cell")).to_have_count(5)
