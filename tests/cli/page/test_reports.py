"""The reports of a run and of a sweep, in Chromium at a phone's width."""

import json

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 700}}


def test_a_runs_report_shows_its_curves(smoke_run, visit):
    last = json.loads((smoke_run / "metrics.jsonl").read_text().splitlines()[-1])
    page = visit((smoke_run / "report.html").as_uri(), **PHONE)
    for chart in ("Keeps the win", "Rating", "Policy loss", "Value loss", "Self-play"):
        expect(page.get_by_role("img", name=f"{chart} over time")).to_be_visible()
    expect(page.locator("dl")).to_contain_text(f"{last['keeps_win_bare']:.1%}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_sweeps_report_has_the_curves_and_the_verdicts(cli, visit, tmp_path):
    small = ["--game", "ring", "--set", "iterations=12", "--set", "games_per_iteration=128"]
    cli("sweep", "smoke", *small, "--vary", "learning_rate=0.01,1e-9", "--out", tmp_path)
    page = visit((tmp_path / "report.html").as_uri(), **PHONE)
    curves = page.get_by_role("img", name="Mean margin over time")
    expect(curves.locator("polygon")).to_have_count(2)
    expect(page.get_by_role("row", name="learning_rate=1e-9 weaker")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
