"""A private X server, and the viewer's window on it, driven by real events."""

import os
import struct
import subprocess
import time

import numpy as np
from scipy import ndimage
from Xlib import X
from Xlib.display import Display
from Xlib.protocol import event

WIDTH, HEIGHT, PANEL = 900, 600, 300


def eventually(probe, seconds=60):
    """Polls until the probe gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def near(picture, colour):
    return np.abs(picture - colour).max(axis=2) < 12


def spots(picture, colour):
    """The centres, as (x, y), of the round dots of a colour."""
    labels, count = ndimage.label(ndimage.binary_erosion(near(picture, colour), np.ones((4, 4))))
    return [(round(x), round(y)) for y, x in ndimage.center_of_mass(labels > 0, labels, range(1, count + 1))]


def changed(before, after):
    """How many pixels differ clearly, between the panel and the message bar."""
    return int((np.abs(before - after).max(axis=2) > 8)[: HEIGHT - 80, PANEL:].sum())


class Desktop:
    def __init__(self, folder):
        self.frame_buffer = folder / "Xvfb_screen0"
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir", folder]
        command += ["-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.name = ":" + self.server.stdout.readline().strip()
        self.environment = {**os.environ, "DISPLAY": self.name}

    def close(self):
        self.server.terminate()
        self.server.communicate()

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=30).stdout.strip()

    def pixels(self):
        data = self.frame_buffer.read_bytes()
        (header,), (colours,) = struct.unpack_from(">I", data, 0), struct.unpack_from(">I", data, 76)
        rows = np.frombuffer(data, np.uint8, 4 * WIDTH * HEIGHT, header + 12 * colours).reshape(HEIGHT, WIDTH, 4)
        return rows[:, :, 2::-1].astype(int)


class Window:
    def __init__(self, desktop, command, folder):
        self.desktop = desktop
        self.process = subprocess.Popen([*command, "--size", f"{WIDTH}x{HEIGHT}"], cwd=folder, env=desktop.environment)
        self.id = eventually(lambda: desktop.xdotool("search", "--onlyvisible", "--name", " - Osier"))
        desktop.xdotool("windowmove", self.id, 0, 0, "windowfocus", self.id, "mousemove", WIDTH - 5, 5)

    def close(self):
        self.process.kill()
        self.process.wait()
        eventually(lambda: not self.title())

    def title(self):
        return self.desktop.xdotool("getwindowname", self.id)

    def wait_for_title(self, start):
        eventually(lambda: self.title().startswith(start))

    def wait_for(self, condition):
        """Returns the first picture that meets the condition and then stays."""

        def probe():
            picture = self.desktop.pixels()
            if not condition(picture):
                return None
            time.sleep(0.15)
            return [picture] if changed(picture, self.desktop.pixels()) == 0 else None

        return eventually(probe)[0]

    def press(self, *keys):
        self.desktop.xdotool("key", *keys)

    def click(self, at, button=1, times=1):
        self.desktop.xdotool("mousemove", *at, "click", "--repeat", times, "--delay", 20, button)

    def drag(self, start, end, button=1, holding=None):
        steps = ["mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button]
        self.desktop.xdotool(*(["keydown", holding, *steps, "keyup", holding] if holding else steps))

    def _send(self, display, kind, *data):
        target = display.create_resource_object("window", int(self.id))
        padded = [*data, 0, 0, 0, 0][:5]
        target.send_event(event.ClientMessage(window=target, client_type=display.get_atom(kind), data=(32, padded)))
        display.sync()

    def click_close_button(self):
        display = Display(self.desktop.name)
        self._send(display, "WM_PROTOCOLS", display.get_atom("WM_DELETE_WINDOW"))
        display.close()

    def drop(self, *paths):
        """Plays a file manager's part in the XDND protocol."""
        display = Display(self.desktop.name)
        source = display.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(display.get_atom("XdndSelection"), X.CurrentTime)
        self._send(display, "XdndEnter", source.id, 5 << 24, display.get_atom("text/uri-list"))
        self._send(display, "XdndDrop", source.id)
        ask = eventually(lambda: display.pending_events() and display.next_event())
        uris = "".join(f"{path.as_uri()}\r\n" for path in paths).encode()
        ask.requestor.change_property(ask.property, ask.target, 8, uris)
        fields = {name: getattr(ask, name) for name in ("time", "requestor", "selection", "target", "property")}
        ask.requestor.send_event(event.SelectionNotify(**fields))
        eventually(display.pending_events)  # XdndFinished
        display.close()
