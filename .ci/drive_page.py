"""Uses the remote-control page in Chromium. Run by tests/suite/remote/browser.rs."""

import os
import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    f"--use-file-for-fake-audio-capture={Path.home() / 'speech.wav'}",
]
# Keeps hold of the page's sockets, so that the test can cut one.
SPY = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(url) { super(url); sockets.push(this); }
};
"""


def picture(page: Page, name: str) -> None:
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("WYCH_TEST_PICTURES"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def send(page: Page, text: str) -> None:
    page.get_by_label("Your message").fill(text)
    page.get_by_label("Send").click()


def converse(page: Page, name: str) -> None:
    expect(page.locator("#mode")).to_have_text("ask first")
    send(page, "Fix the sum")
    expect(page.locator("#question ins")).to_have_text("+    return a + b")
    yes = page.get_by_role("button", name="Yes", exact=True)
    expect(yes).to_be_enabled()
    picture(page, f"{name}-approval")
    yes.click()
    page.evaluate("() => sockets.at(-1).close()")
    expect(page.locator("#items strong")).to_have_text("off by one")
    expect(page.locator("#items")).to_contain_text("<img src=x")
    expect(page.locator("#items img, #items a[href]")).to_have_count(0)
    expect(page.locator("#busy")).to_be_hidden()
    expect(page.locator(".prompt")).to_have_count(1)
    page.wait_for_function("() => sockets.length > 1 && sockets.at(-1).readyState === 1")
    expect(page.locator("#trouble")).to_be_hidden()
    picture(page, f"{name}-answer")
    microphone = page.get_by_label("Dictate")
    microphone.click()
    expect(microphone).to_have_attribute("aria-pressed", "true")
    page.wait_for_timeout(2000)
    microphone.click()
    expect(page.get_by_label("Your message")).to_have_value("And sum.py?")
    page.get_by_label("Send").click()
    expect(page.locator("#items")).to_contain_text("Thinking it over")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#items")).to_contain_text("Interrupted.")


def main(link: str, size: str, name: str) -> None:
    is_phone = size == "phone"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(
            viewport={"width": 390, "height": 750} if is_phone else {"width": 1280, "height": 800},
            is_mobile=is_phone,
            has_touch=is_phone,
            color_scheme="dark" if is_phone else "light",
            ignore_https_errors=True,
        )
        errors: list[str] = []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.add_init_script(SPY)
        page.goto(re.sub(r"//[\d.]+", "//127.0.0.1", link, count=1))
        converse(page, name)
        assert not errors, errors


if __name__ == "__main__":
    main(*sys.argv[1:])
