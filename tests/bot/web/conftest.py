import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium")
    expect.set_options(timeout=30_000)  # the first page loads a model, perhaps on a busy machine
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-quic", "--disable-component-update"]
        )
