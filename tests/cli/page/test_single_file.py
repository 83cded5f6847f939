"""What is particular to the exported page."""

import base64
import gzip
import json

import pytest
from playwright.sync_api import expect

import boxilies

expect.set_options(timeout=30_000)


def test_it_is_small_and_starts_with_a_level(cli, visit, tmp_path):
    cli("export", "master", "--format", "web", "--out", tmp_path / "my #1 page.html")
    (path,) = tmp_path.iterdir()
    assert path.stat().st_size < 3_000_000
    page = visit(path.as_uri() + "#seat=second")
    expect(page.locator("#detail")).to_contain_text("Medium played")


def test_it_holds_a_trained_bot_and_master_for_the_other_games(cli, visit, smoke_run, tmp_path):
    player = f"{smoke_run},simulations=0"
    cli("export", player, "--format", "web", "--out", tmp_path / "page.html")
    page = visit((tmp_path / "page.html").as_uri() + "#seat=second")
    expect(page.locator("#move-0")).to_contain_text(cli("move", player).stdout.strip())
    expect(page.locator("#far .who")).to_have_text("Trained bot")
    page.get_by_label("Game", exact=True).select_option("five-by-five")
    expect(page.locator("#detail")).to_contain_text("Medium played")


def test_it_carries_the_notices_of_its_libraries(cli, visit, root, tmp_path):
    cli("export", "master", "--format", "web", "--out", tmp_path / "page.html")
    notices = visit((tmp_path / "page.html").as_uri()).locator("#notices").text_content()
    assert notices.strip() == (root / "export/js/NOTICES.txt").read_text().strip()


def test_it_runs_the_webassembly_of_the_javascript_export(cli, visit, root, tmp_path):
    cli("export", "master", "--format", "web", "--out", tmp_path / "page.html")
    packed = visit((tmp_path / "page.html").as_uri()).locator('[id="packed-boxilies.wasm.gz"]')
    code = gzip.decompress(base64.b64decode(packed.text_content()))
    assert code == (root / "export/js/boxilies.wasm").read_bytes()


def test_python_exports_the_same_page(cli, smoke_run, tmp_path):
    for bot, game in (("master", "ring"), (smoke_run, "standard")):
        cli("export", bot, "--game", game, "--format", "web", "--out", tmp_path / "a.html")
        boxilies.Bot.load(bot).export(tmp_path / "b.html", "web", game)
        assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_the_names_of_its_game_stay_text(cli, visit, tmp_path):
    name = """</script><!--"index.html" </body><img id=injected>"""
    game = {
        "board": "2x1",
        "stones": [{"name": name, "arrows": [1, 0, 0, 0]}],
        "stone_rule": "free",
    }
    (tmp_path / "game.json").write_text(json.dumps(game))
    cli("export", "hard", "--game", "game.json", "--format", "web", "--out", "a.html", cwd=tmp_path)
    page = visit((tmp_path / "a.html").as_uri())
    expect(page.locator("#near .name")).to_have_text(name)
    expect(page.locator("#far .who")).to_have_text("Hard")


def test_beyond_the_solver_a_verdict_is_an_estimate_with_an_interval(cli, visit, tmp_path):
    cli("export", "master", "--format", "web", "--out", tmp_path / "page.html")
    page = visit((tmp_path / "page.html").as_uri() + "#view=design&game=four-by-four")
    expect(page.locator("#verdict h2")).to_contain_text("Estimate")
    expect(page.locator("#verdict p")).to_contain_text("% (")


def test_the_page_goes_on_while_the_bot_thinks(cli, visit, tmp_path):
    cli("export", "master,seconds=1000", "--format", "web", "--out", tmp_path / "page.html")
    page = visit((tmp_path / "page.html").as_uri() + "#game=five-by-five&moves=1@a1")
    expect(page.locator("#headline")).to_have_text("Master is thinking")
    page.click("#undo")
    expect(page.locator("#headline")).to_have_text("Your move")


@pytest.mark.parametrize(
    ("player", "out", "cause"),
    [
        ("random", "a.html", "can't be exported"),
        ("master,threads=2", "a.html", "one thread"),
        ("master", "mine.html", "no earlier export"),
    ],
)
def test_bad_arguments_write_nothing(cli, tmp_path, player, out, cause):
    (tmp_path / "mine.html").write_text("mine")
    assert (
        cause
        in cli("export", player, "--format", "web", "--out", out, cwd=tmp_path, status=2).stderr
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
