"""Shows that time and memory grow with the output, on ordinary and on extreme cages.

scaling.py OSIER      it needs GNU time
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def torus(side, creased=False):
    i, j = np.divmod(np.arange(side * side), side)
    a, b = 2 * np.pi * i / side, 2 * np.pi * j / side
    right, up = i * side + (j + 1) % side, (i + 1) % side * side + j
    points = np.stack([(2 + np.cos(b)) * np.cos(a), (2 + np.cos(b)) * np.sin(a), np.sin(b)], axis=1)
    lines = [f"v {x} {y} {z}" for x, y, z in points]
    lines += [f"f {k + 1} {right[k] + 1} {right[up[k]] + 1} {up[k] + 1}" for k in range(len(i))]
    edges = [(k, other[k]) for other in (right, up) for k in range(len(i))] if creased else []
    return lines + [f"t crease 2/1/0 {p} {q} {6 * (0.618034 * n % 1)}" for n, (p, q) in enumerate(edges)]


def ring(sides):
    return [f"v {np.cos(2 * np.pi * k / sides)} {np.sin(2 * np.pi * k / sides)} {k % 3 / 50}" for k in range(sides)]


def polygon(sides):
    return [*ring(sides), "f " + " ".join(map(str, range(1, sides + 1)))]


def fan(sides):
    return [*ring(sides), "v 0 0 1", *(f"f {k + 1} {(k + 1) % sides + 1} {sides + 1}" for k in range(sides))]


CAGES = {
    "quads": (torus, 100, 316),
    "every edge its own sharpness": (lambda side: torus(side, True), 32, 100),
    "one polygon": (polygon, 1000, 10000),
    "one vertex's valence": (fan, 1000, 10000),
}


def measure(folder, flags):
    """Processor seconds, peak bytes and output vertices."""
    command = [Path(sys.argv[1]).resolve(), "subdivide", "in.obj", "--level=4", "--threads=1", "-o", "out.ply", *flags]
    timed = ["/usr/bin/time", "-f", "%U %S %M", *command]
    said = subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=True).stderr.split()
    return float(said[-3]) + float(said[-2]), 1024 * int(said[-1]), int(said[1])


with tempfile.TemporaryDirectory() as scratch:
    for name, (make, *sizes) in CAGES.items():
        for size in sizes:
            Path(scratch, "in.obj").write_text("\n".join(make(size)))
            for options in [], ["--limit", "--normals"]:
                seconds, peak, count = min(measure(scratch, options) for _ in range(3))
                print(f"{name}, {size} {' '.join(options)}: {count} vertices, {seconds:.2f} s,", end=" ")
                print(f"{1e9 * seconds / count:.0f} ns and {peak / count:.0f} bytes each")
