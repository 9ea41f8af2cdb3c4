import os
import shlex
import shutil
from contextlib import AbstractContextManager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import PASSWORD

expect.set_options(timeout=30_000)


class Browser(AbstractContextManager):
    """Chromium, in the test's network. A script error or a CSP violation fails the test."""

    def __init__(self, folder, network):
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        if not chromium:
            pytest.skip("needs chromium on PATH")
        launcher = folder / "chromium"
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join(network.wrap(chromium))} "$@"\n')
        launcher.chmod(0o755)
        self.errors = []
        self._playwright = sync_playwright().start()
        self._chromium = self._playwright.chromium.launch(
            executable_path=launcher,
            args=["--disable-quic", "--no-proxy-server"],
            env={"HOME": str(folder), "PATH": os.environ["PATH"]},
        )

    def __exit__(self, *error):
        self._chromium.close()
        self._playwright.stop()
        assert self.errors == []

    def page(self, **options):
        page = self._chromium.new_context(**{"viewport": {"width": 1440, "height": 900}, **options})
        page = page.new_page()
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.on(
            "console", lambda said: "Security Policy" in said.text and self.errors.append(said.text)
        )
        return page

    def sign_in(self, server, role="admin", **options):
        """A page on the live feed."""
        server.add_user(role)
        page = self.page(**options)
        page.goto(server.url)
        page.get_by_label("Username").fill(role)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("#connection")).to_have_text("Live")
        return page


def row(page, text):
    return page.locator("#rows tr", has_text=text)


def cells(page, text):
    return row(page, text).first.locator(".verdict, .rule, .result")
