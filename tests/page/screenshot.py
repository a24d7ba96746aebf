"""Redraws the manual's picture of the page: python -m tests.page.screenshot PAGE PNG."""

import sys
from pathlib import Path

from tests.page.browser import DESKTOP, Reader, chromium

if __name__ == "__main__":
    with chromium() as browser:
        reader = Reader(browser, DESKTOP)
        reader.open(Path(sys.argv[1]), "#from=1414@0&to=1205@0")
        reader.tab.screenshot(path=sys.argv[2])
