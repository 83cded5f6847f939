"""The JavaScript export, in Node, in browsers and in bundles. `scripts/test js` runs these."""

import functools
import gzip
import http.server
import json
import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import boxilies
from frames import think_in

HERE = Path(__file__).parent


def run(*command, stdin=None, **how):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def evaluate(folder, script, data=None):
    """What `script` returns. It sees the module's names, and `data`."""
    source = f"""
        import {{ load, newGame }} from "./boxilies.mjs";
        const data = JSON.parse(process.env.DATA);
        console.log(JSON.stringify(await (async () => {{ {script} }})()));"""
    environment = os.environ | {"DATA": json.dumps(data)}
    return json.loads(run("node", "--input-type=module", stdin=source, cwd=folder, env=environment))


@pytest.fixture(scope="module")
def exported(cli, bots, tmp_path_factory):
    top = tmp_path_factory.mktemp("js #1 export")
    bots = bots | {"master": "master"}
    for name, bot in bots.items():
        cli("export", bot, "--format", "js", "--out", top / name)
    return {name: top / name for name in bots}


def test_the_webassembly_was_built_from_these_sources(root):
    command = ["sha256sum", "--check", "--quiet", "scripts/wasm.sha256"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"run scripts/build-wasm:\n{done.stdout}"


def test_it_is_under_a_megabyte_gzipped(exported):
    files = exported["master"].iterdir()
    assert sum(len(gzip.compress(path.read_bytes())) for path in files) < 1_000_000


def test_keys_that_are_left_out_stay_the_exports(cli, tmp_path):
    rules = "{rotation: none, stone_rule: free, stones: [" + "[9, 0, 1, 0], " * 8 + "]}"
    cli("export", "master", "--game", rules, "--format", "js", "--out", tmp_path)
    script = 'return [(await newGame()).rules, (await newGame({ board: "4x4" })).rules];'
    own, larger = evaluate(tmp_path, script)
    assert larger == own | {"board": ["...."] * 4}


@pytest.mark.parametrize("file", ["module.test.mjs", "worker.test.mjs"])
def test_its_interface(exported, file):
    environment = os.environ | {"EXPORTED": str(exported["master"])}
    run("node", "--test", HERE / file, env=environment)


@pytest.mark.parametrize(("name", "count"), [("master", 1000), ("odd", 100), ("dealt", 100)])
def test_rules_and_network_are_the_native_ones(
    exported, bots, random_cases, check_answers, name, count
):
    bot = boxilies.Bot.load(bots.get(name, name))
    cases = random_cases(count, None if name == "master" else bot.game)
    asked = json.dumps([case for case, _ in cases])
    answers = json.loads(run("node", HERE / "answer.mjs", exported[name], stdin=asked))
    # Only a network for any game runs in 16-bit integers.
    check_answers(bot, cases, answers, [3e-3, 3e-3, 1e-2] if name == "master" else 1e-4)


@pytest.mark.parametrize("name", ["master", "standard"])
def test_it_moves_as_the_move_command(cli, exported, bots, random_cases, name):
    lines = [" ".join(case["moves"]) for case, _ in random_cases(200, boxilies.Game.load())]
    wanted = cli(
        "move", bots.get(name, name), "--stdin", stdin="\n".join(lines) + "\n"
    ).stdout.split()
    script = """const game = await newGame();
        return data.map((moves) => (game.setMoves(moves), game.choose().move));"""
    # The two round differently, which can tip a tie.
    assert (
        sum(a != b for a, b in zip(evaluate(exported[name], script, lines), wanted, strict=True))
        <= 2
    )


def test_a_choice_is_the_json_of_the_move_command(cli, exported):
    moves = "4@b2 1@a1 2@c2 2@b1r90 3@c1r270"
    script = "const game = await newGame(); game.setMoves(data); return game.choose();"
    wanted = json.loads(cli("move", "master", "--moves", moves, "--json").stdout)
    assert wanted["proved"]
    assert evaluate(exported["master"], script, moves) == wanted


@pytest.mark.parametrize(
    ("name", "rules", "moves"),
    [
        ("master", {}, "4@b2 3@b2"),
        ("master", {}, "4@b2 nonsense"),
        ("master", {"board": "9x9"}, ""),
        ("master", {"board": "5x4"}, ""),
        ("master", {"bord": "2x2"}, ""),
        ("master", {"stones": [[1, 2, 3]]}, ""),
        ("master", {"rotation": "</script>"}, ""),
        ("standard", {"board": "2x2"}, ""),
    ],
)
def test_an_error_is_in_the_words_of_the_command_line(
    cli, exported, bots, tmp_path, name, rules, moves
):
    script = """try { (await newGame(data.rules)).setMoves(data.moves); }
        catch (error) { return error.message; }"""
    message = evaluate(exported[name], script, {"rules": rules, "moves": moves})
    (tmp_path / "game.json").write_text(json.dumps(rules))
    asked = ["move", bots.get(name, name), "--game", "game.json", "--moves", moves]
    assert cli(*asked, cwd=tmp_path, status=2).stderr.endswith(f": {message}\n")


def test_it_starts_with_the_game_that_it_was_exported_for_and_names_stay_text(
    cli, exported, tmp_path
):
    name = """</script><b>"it's" ${x} \\ ✨"""
    rules = {
        "board": "2x1",
        "stones": [{"name": name, "arrows": [1, 0, 0, 0]}],
        "stone_rule": "free",
    }
    boxilies.Bot.load("master").export(tmp_path, "js", rules)
    assert evaluate(tmp_path, "return (await newGame()).hands[1].map((stone) => stone.name);") == [
        name
    ]
    differing = [
        path.name
        for path in tmp_path.iterdir()
        if path.read_bytes() != (exported["master"] / path.name).read_bytes()
    ]
    assert sorted(differing) == [".boxilies-export", "bot.safetensors"]
    assert (
        cli("move", tmp_path / "bot.safetensors").stdout == cli("move", "master,endgame=0").stdout
    )


def test_any_bot_file_loads(exported, bots):
    script = "return (await load({ bot: data })).newGame().rules;"
    rules = evaluate(exported["master"], script, str(bots["odd"] / "bot.safetensors"))
    assert rules == json.loads(boxilies.Bot.load(bots["odd"]).game.to_json())


def test_the_node_example_plays_a_whole_game(exported):
    *moves, last = run("node", exported["master"] / "example.mjs").splitlines()
    state = boxilies.Game.load().new_state(" ".join(line.split()[0] for line in moves))
    assert (state.is_over, last) == (
        True,
        f"easy {(9 - state.margin) // 2}, the bot {(9 + state.margin) // 2}",
    )


def test_it_is_a_package_with_types(exported, tmp_path):
    shutil.copytree(exported["master"], tmp_path / "node_modules" / "boxilies-bot")
    (tmp_path / "use.mts").write_text("""
        import { newGame, newWorkerGame } from "boxilies-bot";
        const thinker = await newWorkerGame();
        thinker.play((await thinker.choose({ level: 0.35, signal: undefined })).move);
        const game = await newGame({ board: "2x2" });
        const captured: number[] = game.play(game.choose({ level: "easy" }).move).captured;
        // @ts-expect-error
        () => game.choose({ level: "impossible" });
        console.log(game.board.length, captured.length);""")
    run("tsc", "--strict", "--module", "nodenext", "--target", "es2022", "use.mts", cwd=tmp_path)
    assert run("node", "use.mjs", cwd=tmp_path) == "4 0\n"


@pytest.fixture
def site(exported):
    """The folder on a plain server, which adds no header."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=exported["master"])
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_web_example_plays_a_whole_game(site, visit):
    page = visit(f"{site}/example.html")
    for _ in range(5):
        page.click("#board .seat-undefined:enabled")
    expect(page.locator("#status")).to_contain_text("Final score")
    page.click("#board button")
    expect(page.locator("#status")).to_contain_text("out of range")


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_a_page_draws_while_the_bot_thinks_and_can_abort_it(name):
    seen = think_in(name, seconds=1)
    assert not isinstance(seen, str), seen
    assert seen["thinking"]["simulations"] > 0
    assert seen["thinking"]["frames"] > 1
    assert seen["reason"] == "AbortError"
    assert boxilies.Game.load({"board": "8x8", "stones": "random"}).new_state(seen["text"]).ply == 2


@pytest.fixture
def bundle(root, exported, tmp_path):
    """`bundle(*options)` takes the route of the docs, and leaves only the bundle."""
    section = (root / "docs/exporting.md").read_text().split("### With a bundler")[1]
    code, command = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    imports, _, start = code.partition("\n\n")
    end = "console.log((await game.choose()).move)"
    (tmp_path / "app.js").write_text(f"{imports}\n(async () => {{ {start}\n{end} }})();")

    def build(*options):
        shutil.copytree(exported["master"], tmp_path / "my-bot")
        run(*command.replace("\\\n", "").split("#")[0].split(), *options, cwd=tmp_path)
        shutil.rmtree(tmp_path / "my-bot")
        return tmp_path / "out.js"

    return build


@pytest.mark.parametrize(
    "options", [["--format=cjs"], ["--format=esm", "--minify", "--keep-names"]]
)
def test_a_bundle_for_node_plays(bundle, cli, options):
    file = bundle("--platform=node", *options)
    file = file.rename(file.with_suffix(".cjs" if "--format=cjs" in options else ".mjs"))
    assert run("node", file, cwd="/") == cli("move", "master").stdout


def test_a_bundle_for_a_page_plays(bundle, cli, visit):
    file = bundle("--format=iife", "--minify", "--target=es2016")
    log = "<script>console.log = (text) => { document.body.textContent = text; };</script>"
    file.with_suffix(".html").write_text(f"<body>{log}<script>{file.read_text()}</script>")
    page = visit(file.with_suffix(".html").as_uri())
    expect(page.locator("body")).to_have_text(cli("move", "master").stdout.strip(), timeout=30_000)


@pytest.mark.parametrize("form", ["cjs", "esm"])
def test_a_bundle_without_its_files_says_what_to_do(exported, form):
    app = 'import { newGame } from "./boxilies.mjs"; newGame().catch((e) => console.log(e.message))'
    options = ["--bundle", "--platform=node", f"--format={form}"]
    code = run("esbuild", *options, stdin=app, cwd=exported["master"])
    kind = "module" if form == "esm" else "commonjs"
    assert "give it to load()" in run("node", f"--input-type={kind}", stdin=code, cwd="/")


def test_it_runs_in_a_worker(site, visit, cli):
    worker = f"""import {{ newGame }} from "{site}/boxilies.mjs";
        postMessage((await newGame()).choose({{ simulations: 256 }}).move);"""
    start = """(source) => new Promise((resolve, reject) => {
        const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
        Object.assign(new Worker(address, { type: "module" }), {
            onmessage: (event) => resolve(event.data), onerror: (event) => reject(event.message) });
    })"""
    assert (
        visit(f"{site}/example.html").evaluate(start, worker)
        == cli("move", "master").stdout.strip()
    )
