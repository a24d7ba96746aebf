"""Headless Chromium, and a page in it as its reader has it."""

import contextlib
import os
import shutil

from playwright.sync_api import sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
CHROMIUM = os.environ.get("CHROMIUM", CHROMIUM)
DESKTOP = {"viewport": {"width": 1280, "height": 760}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
_FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)


class Reader:
    """One tab. It keeps every error, and every request for more than the file itself."""

    def __init__(self, browser, device):
        self.tab, self.faults = browser.new_page(**device), []
        self.tab.on("pageerror", self.faults.append)
        self.tab.on("console", lambda m: m.type == "error" and self.faults.append(m.text))
        self.tab.on("request", lambda r: r.is_navigation_request() or self.faults.append(r.url))

    def open(self, path, address=""):
        self.tab.goto("about:blank")
        self.tab.goto(path.resolve().as_uri() + address)
        self.wait()

    def wait(self):
        self.tab.wait_for_selector("body[aria-busy=false]")

    def text(self, selector):
        self.wait()
        return self.tab.locator(selector).all_text_contents()

    def ends(self):
        self.wait()
        return self.tab.input_value("#from"), self.tab.input_value("#to")
