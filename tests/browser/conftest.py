import os

import pytest

from benchmarks.lab import browser_page, find_chromium, jupyter_lab


@pytest.fixture(scope="session")
def chromium():
    if find_chromium() is None:
        reason = "The browser tests need Chromium on PATH, or its path in CHROMIUM."
        if os.environ.get("REQUIRE_BROWSER"):
            pytest.fail(reason)
        pytest.skip(reason)


@pytest.fixture(scope="module")
def lab(chromium, tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture
def page(chromium):
    with browser_page() as opened:
        yield opened
