"""The machine's own Chromium, with third-party cookies blocked."""

import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

_ON_MACOS = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
BLOCK_THIRD_PARTY = {"profile": {"cookie_controls_mode": 1, "block_third_party_cookies": True}}
# A launch would move the frame between processes three times, and Playwright now and then loses it on the way.
_FLAGS = ["--disable-quic", "--disable-site-isolation-trials"]

expect.set_options(timeout=60_000)


@contextmanager
def chromium(folder, preferences=BLOCK_THIRD_PARTY):
    (folder / "Default").mkdir(parents=True)
    (folder / "Default" / "Preferences").write_text(json.dumps(preferences))
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", *_ON_MACOS))))
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            folder, executable_path=program, viewport={"width": 1280, "height": 760}, args=_FLAGS
        )
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        try:
            yield context
        finally:
            context.close()
        assert errors == []


def snap(page, name):
    """Keep a screenshot when TEST_SCREENSHOTS names a folder."""
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")
