"""Uses the dashboard in real Chromium, as a person would: browser.py SCENARIO URL [ARGUMENT ...]"""

import sys
from typing import Any, Callable

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

# Debian's Selenium is typed only in part.
selenium: Any = webdriver
options = selenium.ChromeOptions()
for flag in ("headless", "no-sandbox", "disable-gpu", "disable-background-networking",
             "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
    options.add_argument("--" + flag)
browser = selenium.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


def visit(url: str, width: int = 1920, height: int = 1080, theme: str = "light") -> None:
    screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    features = [{"name": "prefers-color-scheme", "value": theme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    browser.get(url)


def script(body: str, *arguments: Any) -> Any:
    return browser.execute_script(body, *arguments)


def text(selector: str) -> str:
    return "\n".join(script("return [...document.querySelectorAll(arguments[0])].map(n => n.innerText)", selector))


def until(what: str, condition: Callable[[], Any]) -> None:
    WebDriverWait(browser, 90, 0.1).until(lambda _: condition(), what)


def row(label: str) -> str:
    return f"tr[data-host='{label}.shop.example']"


def keys(*pressed: str) -> None:
    selenium.ActionChains(browser).send_keys(*pressed).perform()


def press(label: str, inside: str = ".detail") -> None:
    """By keyboard."""
    script("[...document.querySelectorAll(arguments[0] + ' button')].find(b => b.innerText === arguments[1]).focus()",
           inside, label)
    keys(Keys.ENTER)


def confirm(token: str, reason: str = "a test") -> None:
    for name, value in (("name", "<b>tester</b>"), ("reason", reason), ("token", token)):
        field = browser.find_element("css selector", f"dialog [name={name}]")
        field.clear()
        field.send_keys(value)
    script("document.querySelector('dialog [role=alert]').textContent = ''")
    keys(Keys.ENTER)


def layout(url: str) -> None:
    for width, theme in ((1920, "light"), (1280, "dark"), (390, "dark"), (390, "light")):
        visit(url, width, theme=theme)
        assert "30 hosts" in text(".figures") and "36 releases" in text(".figures")
        assert text("tr.host").split()[:2] == ["✕", "outage"], "the worst row is first, with its state first"
        cell = text(row("pay") + " [data-label=shop-android]")
        assert "3% out" in cell and "5.2" in cell, cell
        left, right = script("const box = document.querySelector(arguments[0]).getBoundingClientRect();"
                             "return [box.left, box.right]", row("pay") + " .app .tag")
        assert 0 <= left < right <= width, (width, left, right)
        assert script("return document.documentElement.scrollWidth") <= width
        assert "accepted loss: 5.0 and 5.1" in text(row("login")) and "✕" not in text(row("login"))
        assert not script("return document.querySelector(arguments[0])", row("login") + " .critical")
        visit(url + "?open=pay.shop.example", width, theme=theme)
        assert script("return document.documentElement.scrollWidth") <= width
    visit(url)
    browser.find_element("id", "troubled").click()
    assert "3% out" in text(row("pay")) and not text(row("login"))
    assert text(".first-lockout").startswith("first lockout: 20")
    assert script("return [...document.querySelectorAll('.lane')].filter(lane => lane.children.length).length") == 5


def opened(url: str) -> None:
    visit(url + "?q=api")
    for _ in range(12):
        if "api.shop.example" not in script("return document.activeElement.dataset.key || ''"):
            keys(Keys.TAB)
    keys(Keys.ENTER)
    assert script("return document.activeElement.getAttribute('aria-expanded')") == "true", "the focus stays"
    for words in ("pinned by shop-ios 7.0 to 7.11", "5.2 to 5.8", "Android 14", "▶ wait", "web-2"):
        assert words in text(".detail"), words
    assert script("return document.querySelector('.detail').offsetHeight") < 1000


def wall(url: str, count: str) -> None:
    for width, height in ((1920, 1080), (1280, 720), (390, 844)):
        visit(url + "?wall", width, height)
        assert script("const page = document.documentElement; return [page.scrollWidth, page.scrollHeight]") \
            == [width, height]
        bottoms = script("return [...document.querySelectorAll('.tile')].map(n => n.getBoundingClientRect().bottom)")
        assert max(bottoms) <= height
        assert "outage" in text(".tile:first-child")
        rest = text("div.tile b").split()
        assert len(bottoms) + (int(rest[1].replace(",", "")) - 1 if rest else 0) == int(count)


def large(url: str) -> None:
    visit(url)
    assert script("return document.querySelectorAll('tr.host').length") == 50
    browser.find_element("id", "filter").send_keys("h149.")
    browser.find_element("css selector", "tr.host button").click()
    until("the host's details are fetched", lambda: "Served at" in text(".detail"))


def actions(url: str, read_token: str, write_token: str) -> None:
    visit(url + "?open=media.shop.example")
    steps = (("Probe now", "is being probed"), ("Silence", "is silenced until"), ("Acknowledge", "Accepted: media"))
    for label, answer in steps:
        press(label)
        for token in (read_token, ""):
            confirm(token)
            until(f"{label} is refused", lambda: "Refused" in text("dialog [role=alert]"))
        confirm(write_token)
        until(f"{label} is done", lambda: answer in text("#said") and not text("dialog"))
    until("the host is silenced", lambda: "silenced until" in text(row("media")))
    until("the host is fine", lambda: "fine" in text(row("media") + " td.state"))
    until("the record is shown, as text", lambda: text("#history").count("by <b>tester</b>, on the dashboard") >= 3)
    visit(url + "?open=pay.shop.example")
    browser.execute_cdp_cmd("Browser.grantPermissions",
                            {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    press("Copy the fix")
    until("the fix is copied", lambda: "Copied" in text("#said"))
    assert script("return navigator.clipboard.readText()") == "pinwatch rollback pay.shop.example"


def fits(url: str) -> None:
    visit(url, 1400)
    assert "4 apps fine" in text("tr.host")
    assert script("return document.documentElement.scrollWidth") <= 1400


def report(url: str) -> None:
    visit(url + "?open=media.shop.example")
    assert "has a new key" in text(".detail")
    assert not any(label in text("button") for label in ("Probe now", "Silence", "Acknowledge", "Copy"))


try:
    scenarios: dict[str, Callable[..., None]] = {
        "layout": layout, "opened": opened, "wall": wall, "large": large, "actions": actions, "report": report,
        "fits": fits}
    scenarios[sys.argv[1]](*sys.argv[2:])
    faults = [entry for entry in browser.get_log("browser") if entry["source"] != "network"]
    assert not faults, faults
finally:
    browser.quit()
