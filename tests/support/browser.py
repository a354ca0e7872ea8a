"""Real Chromium, driven by Playwright."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import Error, async_playwright

from .servers import unavailable


@asynccontextmanager
async def chromium():
    """The one on PATH, or else the one that `playwright install chromium` fetched."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(executable_path=path)
        except Error as error:
            unavailable(f"needs Chromium: {error.message.splitlines()[0]}")
        async with browser:
            yield browser
