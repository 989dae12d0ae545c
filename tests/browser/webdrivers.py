"""Firefox and WebKitGTK through WebDriver. Every program that they need runs under a time limit."""

import os
import socket
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.remote_connection import RemoteConnection

from tests.support.needs import program
from tests.support.server import eventually, free_port
from tests.support.supervised import supervised

LIMIT_S = 300  # for a whole test, on a busy machine


class Desktop(ExitStack):
    """A home folder, and the programs that run in it until the block ends."""

    def __init__(self):
        super().__init__()
        self.home = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": self.home,
            "TMPDIR": self.home,
            "XDG_RUNTIME_DIR": self.home,
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",  # a bus that started by itself would stay behind
        }

    def start(self, *command):
        self.enter_context(supervised(command, LIMIT_S, self.environment))

    def add_sound_card(self):
        """On Linux, these browsers play nothing without a sound server."""
        address = self.home / "sound"
        self.start(
            *(program("pulseaudio"), "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--log-level=error"),
            "--load=module-null-sink rate=48000",
            f"--load=module-native-protocol-unix auth-anonymous=1 socket={address}",
        )
        eventually(address.exists)
        self.environment["PULSE_SERVER"] = f"unix:{address}"

    def add_screen(self):
        """The server finds a free display, and writes its number to the file."""
        number = self.home / "display"
        self.start(
            "sh", "-c", 'exec "$0" -displayfd 1 -nolisten tcp -nolisten unix > "$1"', program("Xvfb"), number
        )
        eventually(lambda: number.exists() and number.read_text().endswith("\n"))
        self.environment["DISPLAY"] = f":{number.read_text().strip()}"

    def drive(self, driver, options):
        """The browser is never asked to quit, as one that has hung would not answer."""
        port = free_port()
        self.start(driver, f"--port={port}")
        eventually(lambda: _is_listening(port))
        connection = RemoteConnection(client_config=ClientConfig(f"http://127.0.0.1:{port}", timeout=LIMIT_S))
        self.callback(connection.close)
        return webdriver.Remote(connection, options=options)


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    with Desktop() as desktop:
        if sys.platform == "linux":
            desktop.add_sound_card()
        yield desktop.drive(program("geckodriver"), options)


@contextmanager
def webkit():
    driver = program("WebKitWebDriver")
    with Desktop() as desktop:
        desktop.add_sound_card()
        desktop.add_screen()
        desktop.environment["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"  # there is no graphics card
        yield desktop.drive(driver, webdriver.WebKitGTKOptions())


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
