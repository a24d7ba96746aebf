"""Redraws the manual's picture of the page: python -m tests.page.screenshot PAGE PNG."""

import io
import sys
from pathlib import Path

from PIL import Image

from arenalos._draw.canvas.saving import in_256_colours
from tests.page.browser import DESKTOP, Reader, chromium

if __name__ == "__main__":
    with chromium() as browser:
        reader = Reader(browser, DESKTOP)
        reader.open(Path(sys.argv[1]), "#from=0710@8&to=0703@0")
        picture = Image.open(io.BytesIO(reader.tab.screenshot()))
    in_256_colours(picture.convert("RGB")).save(sys.argv[2], optimize=True)
