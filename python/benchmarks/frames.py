"""A page's longest frame while its bot thinks on 8x8, and how long an abort takes."""

import argparse
import http.server
import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

import boxilies

PAGE = """<!doctype html><link rel="icon" href="data:,"><p id="frames"></p><script type="module">
import { newWorkerGame } from "./boxilies.mjs";
let [last, longest, frames] = [performance.now(), 0, 0];
function draw() {
  longest = Math.max(longest, performance.now() - last);
  last = performance.now();
  document.getElementById("frames").textContent = ++frames;
  requestAnimationFrame(draw);
}
const pause = (time) => new Promise((done) => setTimeout(done, time));
async function measure(seconds) {
  draw();
  // Until the browser has finished starting.
  await pause(seconds * 1000);
  longest = 0;
  const game = await newWorkerGame({ board: "8x8", stones: "random" }, { deal: 1 });
  const starting = longest;
  [longest, frames] = [0, 0];
  const began = performance.now();
  const { move, simulations } = await game.choose({ seconds });
  const thinking = { time: performance.now() - began, longest, frames, simulations };
  game.play(move);

  const controller = new AbortController();
  const endless = game.choose({ seconds: 1000, signal: controller.signal });
  await pause(300);
  const aborted = performance.now();
  controller.abort();
  const reason = await endless.catch((error) => error.name);
  const abort = performance.now() - aborted;
  game.play((await game.choose({ simulations: 1 })).move);
  const again = performance.now() - aborted;
  return { starting, thinking, abort, again, longest, reason, text: game.text };
}
const result = await measure(Number(location.hash.slice(1))).catch((error) => `${error}`);
fetch("/", { method: "POST", body: JSON.stringify(result) });
</script>"""


def command_of(browser: str, profile: Path, port: int) -> list[str]:
    """Either reaches nothing but the server on `port`."""
    if browser == "chromium":
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        nowhere = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        return ["chromium", *options, "--no-proxy-server", nowhere, f"--user-data-dir={profile}"]
    settings: dict[str, object] = {"network.proxy.type": 1, "network.dns.disabled": True}
    settings |= {"network.proxy.failover_direct": False, "network.proxy.allow_bypass": False}
    for scheme in ("http", "ssl"):
        settings |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": port}
    lines = [f'user_pref("{key}", {json.dumps(value)});' for key, value in settings.items()]
    (profile / "user.js").write_text("\n".join(lines))
    return ["firefox-esr", "--headless", "--no-remote", "--profile", str(profile)]


def think_in(browser: str, seconds: float) -> Any:
    """What the page reports, with times in milliseconds, or the text of its error."""
    reports: queue.Queue[bytes] = queue.Queue()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_POST(self) -> None:
            if self.path == "/":
                reports.put(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_error(410)

        def log_message(self, *_: Any) -> None:
            pass

    with (
        tempfile.TemporaryDirectory() as site,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), lambda *asked: Handler(*asked, directory=site)
        ) as server,
    ):
        boxilies.Bot.load("master").export(site, "js")
        Path(site, "index.html").write_text(PAGE)
        threading.Thread(target=server.serve_forever).start()
        port = server.server_port
        try:
            with subprocess.Popen(
                [*command_of(browser, Path(profile), port), f"http://127.0.0.1:{port}/#{seconds}"],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            ) as process:
                try:
                    return json.loads(reports.get(timeout=180))
                finally:
                    os.killpg(process.pid, signal.SIGKILL)
        finally:
            server.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for browser in ("chromium", "firefox") * arguments.rounds:
        seen = think_in(browser, arguments.seconds)
        print(
            f"{browser:9} longest frame {seen['starting']:.0f} ms while it starts, and "
            f"{seen['longest']:.0f} ms in {seen['thinking']['time']:.0f} ms of thinking and an "
            f"abort; that takes {seen['abort']:.1f} ms, and the next move {seen['again']:.0f} ms"
        )


if __name__ == "__main__":
    main()
