"""The report in a real browser, which is driven through Chromium's DevTools protocol."""

import base64
import io
import itertools
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

import ascend_gui
from tests.layer_dumps import layers

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"
HOSTILE = [
    "</script><script>document.title='ran'</script>",
    '"><img src=x onerror="document.title=\'ran\'">',
    "</title></svg><!--{{ 7*7 }}",
    "a\u2028b'&amp;",
]


class Browser:
    def __init__(self, process):
        self.process, self.numbers, self.events, self.session = process, itertools.count(), [], {}
        self._unread = b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            self._unread += self.process.stdout.read1() or pytest.fail("Chromium ended")
        message, self._unread = self._unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        message = {"id": next(self.numbers), "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self._receive()).get("id") != message["id"]:
            pass
        return answer["result"]

    def open(self, file):
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self._receive()

    def value(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get("value")

    def mouse(self, selector, *actions, at=(0.5, 0.5)):
        """`at` is a share of the element's width and height."""
        element = f"document.querySelector({json.dumps(selector)})"
        box = self.value(f"{element}.scrollIntoView({{block: 'nearest'}}); {element}.getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + at[0] * box["width"], "y": box["y"] + at[1] * box["height"]}
        for action in actions or ("Pressed", "Released"):
            button = "none" if action == "Moved" else "left"
            self.call("Input.dispatchMouseEvent", type=f"mouse{action}", button=button, clickCount=1, **place)

    def type(self, selector, text):
        self.mouse(selector, at=(0.2, 0.5))
        self.call("Input.insertText", text=text)

    def tip(self, at):
        self.mouse("canvas", "Moved", at=at)
        return self.value("document.getElementById('tip').textContent").splitlines()

    def failing_share(self):
        """Of the pixels of the first heatmap."""
        png = base64.b64decode(self.value("document.querySelector('canvas').toDataURL()").partition(",")[2])
        red, green, _blue, opacity = np.array(Image.open(io.BytesIO(png)), int).T
        return ((red > 4 * green) & (opacity == 255)).mean()  # where most fail, they are shades of red

    def names(self):
        return self.value(
            "[...document.querySelectorAll('#rows tbody tr:not([hidden])')].map(row => row.cells[0].textContent)"
        )


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if not shutil.which("chromium") or os.name != "posix":
        pytest.skip("needs Chromium, on Linux or macOS")
    options = [*QUIET.split(), f"--user-data-dir={tmp_path_factory.mktemp('profile')}", "--window-size=1200,900"]
    options += ["--no-sandbox"] * (os.geteuid() == 0)
    pipes = 'exec chromium --headless --remote-debugging-pipe "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
    with subprocess.Popen(
        ["sh", "-c", pipes, "sh", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


@pytest.fixture
def browser(chromium):
    """No page may raise an error, break its content policy, or ask for anything outside itself."""
    yield chromium
    events = [(event.get("method"), event.get("params")) for event in chromium.events]
    assert not [params for method, params in events if method in ("Runtime.exceptionThrown", "Log.entryAdded")]
    urls = [params["request"]["url"] for method, params in events if method == "Network.requestWillBeSent"]
    assert len([url for url in urls if not url.startswith("data:")]) == 1


def numbers_in(text):
    return tuple(map(int, text.strip("[]").split(",")))


def test_zoom_and_hover_give_the_values_of_a_large_tensor(browser, tmp_path):
    golden = np.arange(6 * 300 * 1001, dtype="i4").reshape(6, 300, 1001)
    actual = golden.copy()
    actual[4, 123, 777] = -5
    ascend_gui.compare(actual, golden, report=tmp_path / "r.html")
    browser.open(tmp_path / "r.html")
    overview = browser.failing_share()
    assert overview > 0 and "…" in browser.tip((0.5, 0.5))[0]
    browser.type(".maps input", "3")
    assert (browser.value("document.querySelector('output').textContent"), browser.failing_share()) == ("[3, :, :]", 0)
    browser.mouse("tr[data-zoom]")
    assert browser.failing_share() > 10 * overview
    assert browser.tip((0.53, 0.49)) == [
        "[4, 123, 777]",
        "Actual: -5",
        f"Golden: {golden[4, 123, 777]}",
        f"Absolute error: {golden[4, 123, 777] + 5}",
        "fails",
    ]
    place, shown, *_others = browser.tip((0.2, 0.2))
    assert shown == f"Actual: {actual[numbers_in(place)]}"
    browser.mouse("canvas", "Pressed", at=(0.5, 0.42))
    browser.mouse("canvas", "Released", at=(0.55, 0.55))
    assert browser.failing_share() > 0.05
    browser.mouse(".maps button")
    assert browser.failing_share() == overview


@pytest.mark.parametrize("shape", [(1025, 2049), (100_003,), (1, 1), ()])
def test_the_last_element_is_seen_and_named(browser, tmp_path, shape):
    golden = np.ones(shape, "f2")
    actual = golden.copy()
    actual.reshape(-1)[-1] = 0.5
    ascend_gui.compare(actual, golden, report=tmp_path / "r.html")
    browser.open(tmp_path / "r.html")
    assert browser.failing_share() > 0
    browser.mouse("tr[data-zoom]")
    tips = (browser.tip((across / 50, 0.91)) for across in range(49, 0, -1))
    assert next(tip for tip in tips if "fails" in tip)[:2] == [str([size - 1 for size in shape]), "Actual: 0.5"]


def test_the_table_sorts_and_filters_and_names_stay_text(browser, tmp_path):
    names = [*HOSTILE, *(f"x{number}" for number in range(8))]
    sides = [dict(zip(names, each.values(), strict=True)) for each in (layers("f2", broken=1), layers("f4"))]
    result = ascend_gui.compare(*sides, report=tmp_path / "r.html")
    browser.open(tmp_path / "r.html")
    assert (browser.names(), browser.value("document.title")) == (names, "Comparison report")
    assert browser.value("document.querySelector('.divergence a').textContent") == HOSTILE[1]
    assert browser.value("document.querySelectorAll('circle').length") == 12
    browser.mouse("#rows th:nth-child(4)")
    assert browser.names() == [row.name for row in sorted(result.table.rows, key=lambda row: row.error)]
    browser.type("#filter", "SCRIPT")
    assert browser.names() == HOSTILE[:1]


def test_the_size_is_bounded(tmp_path):
    random = np.random.default_rng(0)
    sizes = [(300, 400)] * 12 + [1] * 3100
    sides = [{f"{'n' * 999}{number}": random.normal(size=size) for number, size in enumerate(sizes)} for _side in "ag"]
    ascend_gui.compare(*sides, rule="exact", report=tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 12e6
