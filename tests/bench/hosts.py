"""Times the frames and the edits that hosts ask for, and judges each target."""

import itertools
import json
import math
import os
import subprocess
import tempfile
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import targets
import workloads
from suite import CROWD, read_options

SET = {"Bigguy": 6, "Car": 6, "Monsterfrog": 6, "ArmorGuy": 5}
# Multiples of the floor: for most meshes, and for heavily creased ones.
GPU_TARGETS = {
    "positions_stable": (1.6, 2.0),
    "normals": (1.3, 1.6),
    "normals_stable": (2.0, 2.0),
    "whole_vertices": (1.7, 1.7),
    "transpose": (4, 4),
}
CPU_TARGETS = {"positions_stable": (2.5, 2.5), "normals_stable": (3, 3)}
OTHER_GPU_TARGETS = {
    "scan, Loop": {"positions": 2.5, "positions_stable": 4},
    "scan": {"positions": 2.5, "positions_stable": 4},
    "dense cage": {"positions": 1.8, "positions_stable": 3, "normals_stable": 3},
    "crowd": {"positions": 2.5},
    "crowd with poles": {"positions": 2.5},
}
EDIT_TARGETS = {  # milliseconds
    "Bigguy": {"topology": 1.9, "drawing": 6, "sharpness": 2},
    "ArmorGuy": {"topology": 11.9, "drawing": 25, "sharpness": 5},
    "dense cage": {"topology": 10},
    "scan, Loop": {"topology": 20},
}
METHODS = {  # each work under `auto`, and the same by the methods that can be named
    "positions": ("positions_levels", "positions_leap", "positions_grids"),
    "positions_stable": ("positions_leap_stable", "positions_grids"),
    "normals": ("normals_leap", "normals_grids"),
    "normals_stable": ("normals_leap_stable", "normals_grids"),
}


def list_workloads(options, folder):
    """The arguments of each, by name."""
    found = {name: [options.shapes / f"catmark_{name.lower()}.obj", "--level", level] for name, level in SET.items()}
    workloads.write_creased(found["Bigguy"][0], folder / "creased.obj")
    found["every edge creased"] = [folder / "creased.obj", "--level", 5]
    if options.backend == "cpu":
        return found
    workloads.write_irregular(folder / "scan.obj")
    workloads.write_dense(options.programs / "osier", found["ArmorGuy"][0], folder / "dense.obj")
    found["scan, Loop"] = [folder / "scan.obj", "--level", 3, "--scheme", "loop"]
    found["scan"] = [folder / "scan.obj", "--level", 3]
    found["dense cage"] = [folder / "dense.obj", "--level", 2]
    for name, most_valence in ("crowd", 32), ("crowd with poles", math.inf):
        workloads.write_crowd(options.shapes, folder / name, most_valence)
        found[name] = [folder / name, *CROWD]
    return found


def run(options, folder, program, arguments):
    command = [options.programs / program, *map(str, arguments), "--backend", options.backend]
    return json.loads(subprocess.check_output(command, env={**os.environ, "OSIER_BENCH_LOCK": str(folder)}))


def judge_frames(frames, on_gpu):
    def over_floor(name, work):
        return frames[name][work]["us"] / frames[name][work]["floor_us"]

    for work, limits in (GPU_TARGETS if on_gpu else CPU_TARGETS).items():
        for name in SET:
            targets.judge(f"{name}: {work} / floor", over_floor(name, work), "<=", limits[name == "ArmorGuy"])
    for name, found in frames.items():
        slowest = max(found[work]["us"] / found[other]["us"] for work in METHODS for other in METHODS[work])
        targets.judge(f"{name}: auto / the best method", slowest, "<=", 1.2)
    if not on_gpu:
        return
    mean = geometric_mean(over_floor(name, "positions") for name in SET)
    targets.judge("positions / floor, mean", mean, "<=", 1.5 if "H200" in frames["Bigguy"]["device"] else 1.25)
    for name, limits in OTHER_GPU_TARGETS.items():
        for work, limit in limits.items():
            targets.judge(f"{name}: {work} / floor", over_floor(name, work), "<=", limit)


def judge_python(name, path):
    import osier  # only this part needs the package

    mesh = osier.Mesh.read(path)
    refiner = osier.Refiner(mesh, level=SET[name], threads=1)
    outputs = itertools.cycle([refiner(mesh.vertices) for _ in range(4)])
    floor, time = (
        median(timeit.repeat(work, number=4, repeat=5))
        for work in (lambda: next(outputs).view(np.uint8).fill(255), lambda: refiner(mesh.vertices, out=next(outputs)))
    )
    targets.judge(f"{name}: Python's Refiner / floor", time / floor, "<=", 2.5)


def main():
    options = read_options(__doc__, "build/hosts.json")
    on_gpu = options.backend == "cuda"
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(options.jobs) as pool:
        folder, flags = Path(name), [] if on_gpu else ["--threads", 1]
        listed = list_workloads(options, folder)
        runs = pool.map(lambda each: run(options, folder, "osier-bench-frames", [*each, *flags]), listed.values())
        frames = dict(zip(listed, runs, strict=True))
        edits = {
            name: run(options, folder, "osier-bench-edits", [*listed[name], "--method", "grids"])
            for name in (EDIT_TARGETS if on_gpu else ())
        }
    options.output.write_text(json.dumps({"frames": frames, "edits": edits}, indent=1) + "\n")
    judge_frames(frames, on_gpu)
    for name, found in edits.items():
        for edit, limit in EDIT_TARGETS[name].items():
            targets.judge(f"{name}: new {edit}, ms", found[f"{edit}_ms"], "<=", limit)
    for name in () if on_gpu else SET:
        judge_python(name, listed[name][0])
    return targets.exit_status()


if __name__ == "__main__":
    raise SystemExit(main())
