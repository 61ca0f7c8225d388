"""A private X server, and the viewer's window on it, driven by real events."""

import itertools
import json
import os
import struct
import subprocess
import threading
import time

import numpy as np
from Xlib import X
from Xlib.display import Display
from Xlib.protocol import event

WIDTH, HEIGHT, PANEL, BAR = 720, 440, 280, 22
MIDDLE = (PANEL + WIDTH) // 2, HEIGHT // 2


def eventually(probe, seconds=60):
    """Polls until the probe gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def near(picture, colour):
    return np.abs(picture - colour).max(axis=2) < 12


def changed(before, after):
    """How many pixels differ clearly, between the panel and the notices."""
    return int((np.abs(before - after).max(axis=2) > 8)[BAR : HEIGHT - 90, PANEL:].sum())


def held(keys, *steps):
    return [*(x for key in keys for x in ("keydown", key)), *steps, *(x for key in keys for x in ("keyup", key))]


def dragging(start, end, button=1, holding=()):
    return held(holding, "mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button)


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
    """Each action waits until the viewer is idle again, and returns the last frame's line of --json."""

    def __init__(self, desktop, command, folder, **environment):
        self.desktop = desktop
        command = [*command, "--size", f"{WIDTH}x{HEIGHT}", "--json"]
        environment = {**desktop.environment, "XDG_STATE_HOME": str(folder / "state"), **environment}
        self.process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)
        self.frames = []
        self.reader = threading.Thread(target=lambda: [self.frames.append(json.loads(x)) for x in self.process.stdout])
        self.reader.start()
        self.parking = itertools.cycle(range(WIDTH - 250, WIDTH - 5))
        self.id = eventually(lambda: desktop.xdotool("search", "--onlyvisible", "--name", " - Osier"))
        self.do("windowmove", self.id, 0, 0, "windowfocus", self.id)

    def close(self):
        if self.process.stdout.closed:
            return
        self.process.kill()
        self.process.wait()
        self.reader.join()
        self.process.stdout.close()
        eventually(lambda: not self.title())

    def title(self):
        return self.desktop.xdotool("getwindowname", self.id)

    def until(self, condition):
        def probe():
            assert self.process.poll() is None, "the viewer has ended"
            return self.frames and condition(frame := self.frames[-1]) and frame

        return eventually(probe)

    def point(self, at, *before):
        """Events come in order, so once the viewer has the pointer there, it has had all before."""
        self.desktop.xdotool(*before, "mousemove", *at)
        return self.until(lambda frame: frame["idle"] and frame["pointer"] == list(at))

    def do(self, *steps):
        """It ends with the pointer on the empty end of the menu bar."""
        return self.point((next(self.parking), 5), *steps)

    def press(self, *keys):
        return self.do("key", *keys)

    def click(self, at, button=1, times=1, holding=()):
        return self.do(*held(holding, "mousemove", *at, "click", "--repeat", times, "--delay", 1, button))

    def drag(self, start, end, button=1, holding=()):
        return self.do(*dragging(start, end, button, holding))

    def picture(self):
        self.do()
        return self.desktop.pixels()

    def project(self, points):
        """To pixels, by the last frame's camera."""
        clip = np.c_[points, np.ones(len(points))] @ np.reshape(self.frames[-1]["camera"], (4, 4))
        return (1 + clip[:, :2] / clip[:, 3:] * [1, -1]) * [WIDTH / 2, HEIGHT / 2]

    def spot(self, point):
        return tuple(int(x) for x in self.project([point])[0].round())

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
