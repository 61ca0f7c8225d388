"""Runs osier-bench over the standard workloads, and judges each target within its own run."""

import argparse
import json
import math
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import targets
import workloads

SET = [("Bigguy", 6), ("Bigguy", 7), ("Car", 6), ("Monsterfrog", 6), ("ArmorGuy", 5)]
CROWD = ["--crowd", 1000, "--level", 3, "--boundary", "edge", "--creasing", "uniform", "--triangles", "catmark"]


class Suite:
    """Each job runs one workload, and yields (what, value, comparison, target)."""

    def __init__(self, options, folder):
        self.options, self.folder, self.runs = options, folder, {}

    def shape(self, name):
        return self.options.shapes / f"catmark_{name.lower()}.obj"

    def bench(self, title, *arguments):
        command = [self.options.programs / "osier-bench", *map(str, arguments), "--backend", self.options.backend]
        environment = {**os.environ, "OSIER_BENCH_LOCK": str(self.folder)}
        self.runs[title] = json.loads(subprocess.check_output([*command, "--json"], env=environment))
        return self.runs[title]

    def positions(self, name, level):
        title, on_gpu = f"{name} {level}", self.options.backend == "cuda"
        flags = (["--layouts"] if (name, level) == SET[0] else []) if on_gpu else ["--threads", 1]
        run = self.bench(title, self.shape(name), "--level", level, *flags)
        yield f"{title}: OpenSubdiv's set-up / ours", ratio(run, "opensubdiv_setup_ms", "setup_ms"), ">=", 100
        yield f"{title}: table bytes a vertex", ratio(run, "table_bytes", "vertices"), "<=", 3
        if not on_gpu:
            yield f"{title}: OpenSubdiv / ours, one thread", ratio(run, "opensubdiv_us", "osier_us"), ">=", 8
            return
        yield f"{title}: positions / floor", ratio(run, "osier_us"), "<=", 1.5
        yield f"{title}: stable order / floor", ratio(run, "stable_us"), "<=", 3
        yield f"{title}: level kernels / floor", ratio(run, "levels_us"), "<=", 7
        yield f"{title}: transpose / floor", ratio(run, "transpose_us"), "<=", 4
        yield f"{title}: stable transpose / floor", ratio(run, "stable_transpose_us"), "<=", 4
        for layout in run["layouts"][1:]:
            cost = layout["osier_us"] / layout["width"] / (run["layouts"][0]["osier_us"] / 3)
            yield f"width {layout['width']}, stride {layout['stride']}: a byte / width 3's", cost, "<=", 1.5

    def mean(self):
        mean = geometric_mean(ratio(self.runs[f"{name} {level}"], "osier_us") for name, level in SET)
        yield "positions / floor, geometric mean", mean, "<=", 1.35

    def normals(self, name, level):
        run = self.bench(f"{name} {level}, normals", self.shape(name), "--level", level, "--limit", "--normals")
        yield f"{name} {level}: limit and normals / floor", ratio(run, "osier_us"), "<=", 1.6

    def schemes(self):
        triangles = self.folder / "triangles.obj"
        workloads.write_triangles(self.shape("Bigguy"), triangles)
        for scheme, mesh in ("loop", triangles), ("bilinear", self.shape("Bigguy")):
            run = self.bench(f"Bigguy 6, {scheme}", mesh, "--level", 6, "--scheme", scheme, "--no-peer")
            yield f"Bigguy 6, {scheme} / floor", ratio(run, "osier_us"), "<=", 1.8

    def dense(self):
        workloads.write_dense(self.options.programs / "osier", self.shape("ArmorGuy"), self.folder / "dense.obj")
        run = self.bench("dense cage", self.folder / "dense.obj", "--level", 2)
        yield "dense cage: OpenSubdiv / ours", ratio(run, "opensubdiv_us", "osier_us"), ">=", 3
        yield "dense cage: its topology / our set-up", ratio(run, "opensubdiv_topology_ms", "setup_ms"), ">=", 5

    def crowds(self):
        for title, most_valence in ("crowd", 32), ("crowd with poles", math.inf):
            workloads.write_crowd(self.options.shapes, self.folder / title, most_valence)
            run = self.bench(title, self.folder / title, *CROWD, "--no-peer")
            yield f"{title} / floor", ratio(run, "osier_us"), "<=", 2.5

    def peak_memory(self):
        output = self.folder / "out.ply"
        command = [self.options.programs / "osier", "subdivide", self.shape("Bigguy"), "--level", "6", "-o", output]
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
        peak = 1024 * usage.ru_maxrss / output.stat().st_size if status == 0 else math.nan
        yield "Bigguy 6 to PLY: peak memory / the file", peak, "<=", 1.5

    def results(self):
        jobs = [self.positions(*case) for case in SET]
        if self.options.backend == "cuda":
            jobs += [*(self.normals(*case) for case in SET), self.schemes(), self.crowds()]
        with ThreadPoolExecutor(self.options.jobs) as pool:
            for results in pool.map(list, jobs):
                yield from results
        yield from (*self.dense(), *self.mean()) if self.options.backend == "cuda" else self.peak_memory()


def ratio(run, top, bottom="floor_us"):
    return math.nan if run[top] is None else run[top] / run[bottom]


def read_options(description, output):
    parser = argparse.ArgumentParser(description=description, epilog="The exit status is 1 unless every target is met.")
    parser.add_argument("shapes", type=Path, help="a folder with catmark_bigguy.obj and the others")
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    parser.add_argument("--output", type=Path, default=Path(output), help="for the raw figures")
    parser.add_argument(
        "--jobs", type=int, default=1, help="workloads to prepare at once; for the GPU, with spare cores"
    )
    return parser.parse_args()


def main():
    options = read_options(__doc__, "build/benchmark.json")
    with tempfile.TemporaryDirectory() as folder:
        suite = Suite(options, Path(folder))
        for result in suite.results():
            targets.judge(*result)
            options.output.write_text(json.dumps(dict(suite.runs), indent=1) + "\n")
    return targets.exit_status()


if __name__ == "__main__":
    raise SystemExit(main())
