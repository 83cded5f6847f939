"""The page's editor, in headless Chromium."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)

FREE_PAIR = {"board": "2x1", "stones": [[1, 0, 0, 0]], "stone_rule": "free"}


def editor(site, visit, game, **context):
    return visit(f"{site}#view=design&game={quote(json.dumps(game))}", **context)


def middle_of(page, stone, side):
    page.locator(f"#draft-0-{stone}").scroll_into_view_if_needed()
    box = page.locator(f"#draft-0-{stone} .stone").bounding_box()
    x, y = {"north": (0.5, 0.15), "east": (0.85, 0.5), "south": (0.5, 0.85)}[side]
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


@pytest.mark.parametrize("site", ["offline", "served"], indirect=True)
def test_the_editor_judges_a_design_saves_it_and_plays_it(site, visit, cli, tmp_path):
    page = editor(site, visit, {"board": "3x2"})
    page.get_by_label("Hole at c2").click()
    page.mouse.click(*middle_of(page, 0, "east"))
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


def test_edits_outlast_a_look_at_the_game_and_a_reload_and_are_undone(site, visit):
    page = visit(site + "#opponent=nobody&moves=4@b2")
    expect(page.locator("#moves li")).to_have_count(1)
    page.click("#to-design")
    page.get_by_label("Hole at a1").click()
    page.get_by_label("Name of stone 2").press_sequentially("Ox")
    # A design that breaks a rule is kept too.
    page.click("#draft-0-0-fewer-north")
    expect(page.locator("#verdict")).to_contain_text("breaks a rule")
    expect(page.locator("#verdict")).not_to_contain_text("stone_rule")
    expect(page.locator("#download")).to_be_disabled()
    page.reload()
    page.click("#to-play")
    expect(page.locator("#moves li")).to_have_count(1)
    page.click("#to-design")
    expect(page.locator("#verdict")).to_contain_text("breaks a rule")
    page.keyboard.press("Control+z")
    expect(page.locator("#download")).to_be_enabled()
    page.keyboard.press("Control+z")
    expect(page.get_by_label("Name of stone 2")).to_have_value("")
    page.click("#redo-edit")
    expect(page.get_by_label("Name of stone 2")).to_have_value("Ox")

    page.click("#new-draft")
    expect(page.get_by_label("Hole at a1")).to_have_attribute("aria-pressed", "false")
    page.get_by_label("Drafts").select_option(label="Design 1")
    expect(page.get_by_label("Hole at a1")).to_have_attribute("aria-pressed", "true")


def test_a_larger_board_is_offered_its_stones_and_an_arrow_is_dragged(site, visit):
    page = editor(site, visit, {})
    page.get_by_label("Columns").select_option("4")
    page.get_by_role("button", name="Add the missing stones").click()
    expect(page.locator(".draft")).to_have_count(10)
    page.mouse.move(*middle_of(page, 2, "north"))
    page.mouse.down()
    page.mouse.move(*middle_of(page, 2, "south"))
    page.mouse.up()
    for side in ("1 north", "1 east", "1 south"):
        expect(page.get_by_label(f"Stone 3, {side}: move")).to_be_attached()
    expect(page.locator("#play-design")).to_be_enabled()


def test_a_fairer_design_is_suggested_and_taken(site, visit):
    # The second player captures from the one cell that is left, unless it must point elsewhere.
    stones = {"first": [[0, 0, 0, 0]], "second": [[0, 1, 0, 1]]}
    page = editor(site, visit, FREE_PAIR | {"stones": stones, "rotation": "none"})
    expect(page.locator("#verdict h2")).to_contain_text("second player wins")
    page.click("#suggest")
    page.click("#use-0")
    expect(page.locator("#verdict h2")).to_contain_text("a draw")
    page.click("#undo-edit")
    expect(page.locator("#verdict h2")).to_contain_text("second player wins")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_loaded_as_people_save_it_and_a_bad_one_changes_nothing(
    site, visit, root, encoding
):
    def load(name, text):
        saved = text.replace("\n", "\r\n").encode(encoding)
        page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": saved})

    page = editor(site, visit, FREE_PAIR)
    expect(page.get_by_label("Columns")).to_have_value("2")
    load("<i>ring.yaml", (root / "configs/games/ring.yaml").read_text())
    expect(page.get_by_label("Hole at b2")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#title")).to_have_value("<i>ring")
    load("bad.yaml", "board: 2x2\nrotation: often\n")
    expect(page.get_by_role("alert")).to_contain_text(
        "bad.yaml can't be loaded: line 2: 'rotation'"
    )
    expect(page.get_by_label("Hole at b2")).to_have_attribute("aria-pressed", "true")


def test_the_board_and_both_faces_of_each_stone_are_printed(site, visit):
    page = editor(site, visit, {"board": ["...", ".x."]})
    page.evaluate("window.print = () => { document.title = 'printed'; }")
    page.click("#print")
    expect(page).to_have_title("printed")
    page.emulate_media(media="print")
    expect(page.locator("#design")).to_be_hidden()
    expect(page.locator("#sheets .grid > *")).to_have_text(["a1", "b1", "c1", "a2", "", "c2"])
    expect(page.locator("#sheets .stone:visible")).to_have_count(20)
