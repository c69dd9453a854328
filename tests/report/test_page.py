"""The page in Chromium, at the widths of a phone and of a desktop."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from jobrec.runner import run_stage
from tests.publishing.nights import DAY, write_stage
from tests.report.pages import JAPANESE, SCRIPT, full_night

WIDTHS = (320, 1280)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--allow-file-access-from-files",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
# The page runs no script, so one around it looks in through a frame of each width.
OBSERVER = """
<pre></pre>
<script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(Array.from(frames, frame => {
    const all = selector => [...frame.document.querySelectorAll(selector)];
    all("details").forEach(details => details.open = true);
    return {
        overflow: frame.document.documentElement.scrollWidth - frame.document.documentElement.clientWidth,
        headings: all("h1, h2").map(heading => heading.innerText),
        text: frame.document.body.innerText,
        active: all("script, link, [src], [href]:not([href^='#'])").length,
        ids: all("[id]").map(element => element.id),
        charts: all("svg").map(chart => chart.getAttribute("aria-label")),
        label_heights: all("svg text").map(label => label.getBoundingClientRect().height),
    };
}));
</script>
"""


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    root = tmp_path_factory.mktemp("browser")
    night = full_night(root)
    write_stage(night, "gate", facts={"passage": "passed"})
    run_stage(night, "publish")
    shutil.copy(night.output.report(DAY), root / "alone.html")
    frames = "".join(f'<iframe src="alone.html" width="{width}" height="800"></iframe>' for width in WIDTHS)
    (root / "observer.html").write_text(OBSERVER + frames)
    command = [chromium, *FLAGS, f"--user-data-dir={root / 'profile'}", "--dump-dom", (root / "observer.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, encoding="utf-8", timeout=120).stdout
    return dict(zip(WIDTHS, json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1])), strict=True))


def test_the_verdict_comes_first(views):
    assert views[320]["headings"] == [
        "Published, with warnings",
        "Data",
        "Validation",
        "Training",
        "Quality",
        "Signal weights",
        "Exposure",
        "Stage times",
        "Similar jobs",
    ]


def test_titles_stay_text_and_nothing_is_fetched_or_run(views):
    assert SCRIPT in views[1280]["text"]
    assert JAPANESE in views[1280]["text"]
    assert views[1280]["active"] == 0


@pytest.mark.parametrize("width", WIDTHS)
def test_the_page_fits_and_its_charts_can_be_read(views, width):
    view = views[width]

    assert view["overflow"] == 0
    assert len(view["charts"]) == 4
    assert all(view["charts"])
    assert min(view["label_heights"]) >= 10
    assert len(set(view["ids"])) == len(view["ids"])
