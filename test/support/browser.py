"""Drives a headless Chromium over its debugging pipe: enough to click on a page, read it and photograph it.

usage: browser.py PAGE.html PICTURE.png [WIDTH HEIGHT]
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --remote-debugging-pipe""".split()


class Page:
    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        self.commands, self.replies = commands, replies
        self.unread = b""
        self.sent = 0
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            more = os.read(self.replies.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("Chromium has gone")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method: str, **params: Any) -> Any:
        self.sent += 1
        self.commands.write(json.dumps({"id": self.sent, "method": method, "params": params, **self.session}).encode())
        self.commands.write(b"\0")
        self.commands.flush()
        while (message := self.receive()).get("id") != self.sent:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def seen(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path: str, width: int = 1440, height: int = 900) -> None:
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.send("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, script: str) -> Any:
        reply = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def settle(self) -> None:
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => e.textContent)"))

    def click(self, selector: str) -> None:
        box = self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                      buttons=int(kind == "mousePressed"),
                      x=box["x"] + box["width"] / 2, y=box["y"] + box["height"] / 2)
        self.settle()

    def type(self, selector: str, text: str) -> None:
        self.click(selector)
        self.send("Input.insertText", text=text)

    def problems(self) -> list[Any]:
        """Exceptions, logged errors, and requests for anything but the page itself."""
        logged = [entry for entry in self.seen("Log.entryAdded") if entry["entry"]["level"] == "error"]
        return self.seen("Runtime.exceptionThrown") + logged + self.seen("Network.requestWillBeSent")[1:]

    def photograph(self, path: str) -> None:
        self.settle()
        Path(path).write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))


@contextmanager
def browser() -> Iterator[Page]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = FLAGS + [f"--user-data-dir={profile}"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            try:
                yield Page(process.stdin, process.stdout)
            finally:
                process.terminate()


if __name__ == "__main__":
    if len(sys.argv) not in (3, 5):
        sys.exit(__doc__)
    with browser() as page:
        page.open(sys.argv[1], *map(int, sys.argv[3:]))
        page.photograph(sys.argv[2])
        if page.problems():
            sys.exit(str(page.problems()))
