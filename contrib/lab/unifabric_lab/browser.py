"""Headless Chromium, driven through WebDriver."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from selenium.common import exceptions
from selenium.webdriver import ActionChains, ChromeOptions, Remote
from selenium.webdriver.chromium.remote_connection import ChromiumRemoteConnection
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.file_detector import UselessFileDetector
from selenium.webdriver.remote.webelement import WebElement

from .lab import Lab
from .programs import find_program

T = TypeVar("T")

# No name but localhost resolves, so the browser can reach nothing but loopback.
ARGUMENTS = [
    "--headless=new",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
]

# The page draws itself anew whenever the fabric changes.
NOT_YET = (
    exceptions.StaleElementReferenceException,
    exceptions.ElementNotInteractableException,
    exceptions.ElementClickInterceptedException,
    exceptions.NoSuchElementException,
)

FIND = """
const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].filter((element) =>
  text === null ||
  [element.textContent.trim(), element.getAttribute("aria-label")].includes(text));
"""
TEXTS = """
return [...document.querySelectorAll(arguments[0])].map((element) =>
  (element.innerText ?? element.textContent).replace(/\\s+/g, " ").trim());
"""
TABLE = """
const table = document.querySelector(`table[aria-label="${arguments[0]}"]`);
return [...(table?.rows ?? [])].map((row) =>
  [...row.cells].map((cell) => cell.innerText.replace(/\\s+/g, " ").trim()));
"""


class Browser:
    """One window. Whatever finds an element waits until it is there."""

    def __init__(self, lab: Lab, width: int = 1280, height: int = 800) -> None:
        self.lab = lab
        self.downloads = lab.mkdir("downloads")
        port = lab.free_port()
        # Chromium makes a Unix socket in $TMPDIR.
        env = {"TMPDIR": str(lab.dir)}
        server = lab.spawn("chromedriver", ["chromedriver", f"--port={port}"], env=env)
        server.wait_for_log("started successfully")

        options: Any = ChromeOptions()
        options.binary_location = find_program("chromium")
        # Chromium's sandbox refuses to run as root, which the lab often is.
        for argument in ARGUMENTS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(argument)
        prefs = {"download.default_directory": str(self.downloads)}
        options.add_experimental_option("prefs", prefs)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        url = f"http://127.0.0.1:{port}"
        connection = ChromiumRemoteConnection(url, "goog", "chrome", ignore_proxy=True)
        self.driver: Any = Remote(connection, options=options)
        self.driver.file_detector = UselessFileDetector()  # It shares our files.
        lab.defer(self._quit)
        self.resize(width, height)

    def _quit(self) -> None:
        with contextlib.suppress(exceptions.WebDriverException):
            self.driver.quit()

    def resize(self, width: int, height: int) -> None:
        """Set the size of the page, which is less than the window's."""
        self.driver.set_window_size(width, height)
        inner = self.script("return [innerWidth, innerHeight]")
        self.driver.set_window_size(2 * width - inner[0], 2 * height - inner[1])

    def open(self, url: str) -> None:
        """Load a page anew, even if only the fragment differs."""
        self.driver.get("about:blank")
        self.driver.get(url)

    def go(self, view: str) -> None:
        """Change the view, as a link does."""
        self.script("location.hash = arguments[0]", f"#/{view}")

    @property
    def view(self) -> str:
        return str(self.script("return location.hash.slice(2)"))

    def script(self, source: str, *arguments: object) -> Any:
        return self.driver.execute_script(source, *arguments)

    def run_in_every_page(self, source: str) -> None:
        """Have a script run before those of each page that is opened from now on."""
        command = "Page.addScriptToEvaluateOnNewDocument"
        call = {"cmd": command, "params": {"source": source}}
        self.driver.execute("executeCdpCommand", call)

    def wait_for(self, condition: Callable[[], T | None], what: str) -> T:
        def attempt() -> T | None:
            try:
                return condition()
            except NOT_YET as error:
                raise LookupError(error.msg) from error

        return self.lab.wait_for(attempt, what)

    def all(self, selector: str, text: str | None = None) -> list[WebElement]:
        """Return what is there now. 'text' is all of an element's, or its label."""
        return list(self.script(FIND, selector, text))

    def find(self, selector: str, text: str | None = None) -> WebElement:
        return self.wait_for(lambda: self.all(selector, text)[0], f"{selector} {text}")

    def _use(self, selector: str, text: str | None, use: Callable[[Any], Any]) -> None:
        def used() -> bool:
            element = self.all(selector, text)[0]
            assert element.is_enabled(), "it is disabled"
            use(element)
            return True

        self.wait_for(used, f"{selector} {text or ''}")

    def click(self, selector: str, text: str | None = None) -> None:
        self._use(selector, text, lambda element: element.click())

    def press(self, text: str, within: str = "") -> None:
        """Click the button or link that has this text or label."""
        self.click(f"{within} :is(button, a)", text)

    def type(self, selector: str, text: str) -> None:
        """Replace what is in a box."""
        keys = (Keys.CONTROL, "a", Keys.NULL, text or Keys.DELETE)
        self._use(selector, None, lambda element: element.send_keys(*keys))

    def choose(self, label: str, value: str) -> None:
        """Choose from the menu that has this label."""
        option = f'option[value="{value}"]'
        self._use(
            "select",
            label,
            lambda menu: menu.find_element(By.CSS_SELECTOR, option).click(),
        )

    def keys(self, *keys: str) -> None:
        """Type at whatever has the focus."""
        chain: Any = ActionChains
        chain(self.driver).send_keys(*keys).perform()

    def texts(self, selector: str) -> list[str]:
        return list(self.script(TEXTS, selector))

    def see(self, text: str, selector: str = "main") -> None:
        """Wait until that is part of an element's text."""

        def seen() -> bool:
            texts = self.texts(selector)
            assert any(text in each for each in texts), texts
            return True

        self.wait_for(seen, f"{text!r} in {selector}")

    def table(self, name: str) -> list[dict[str, str]]:
        """Return the rows that are shown now, each by the columns' titles."""
        titles, *rows = self.script(TABLE, name) or [[]]
        return [dict(zip(titles, row)) for row in rows]

    def column(self, name: str, title: str) -> list[str]:
        return [row[title] for row in self.table(name)]

    def download(self, pattern: str) -> Path:
        """Wait for a file, and take it out of the way of the next of its name."""
        path = self.wait_for(lambda: list(self.downloads.glob(pattern))[0], pattern)
        return path.rename(self.lab.mkdir("download") / path.name)

    def complaints(self) -> list[str]:
        """Return what the console has said since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
