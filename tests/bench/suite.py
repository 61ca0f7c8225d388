"""Runs osier-bench over the standard workloads, and judges each target within its own run."""

import argparse
import json
import math
import os
import subprocess
import tempfile
from pathlib import Path

import workloads

SET = [("Bigguy", 6), ("Bigguy", 7), ("Car", 6), ("Monsterfrog", 6), ("ArmorGuy", 5)]
CROWD = ["--crowd", 1000, "--level", 3, "--boundary", "edge", "--creasing", "uniform", "--triangles", "catmark"]


class Suite:
    def __init__(self, options, folder):
        self.options, self.folder, self.runs, self.missed = options, folder, {}, 0

    def shape(self, name):
        return self.options.shapes / f"catmark_{name.lower()}.obj"

    def bench(self, title, *arguments):
        command = [self.options.programs / "osier-bench", *map(str, arguments), "--backend", self.options.backend]
        self.runs[title] = json.loads(subprocess.run([*command, "--json"], check=True, stdout=subprocess.PIPE).stdout)
        self.options.output.write_text(json.dumps(self.runs, indent=1) + "\n")
        return self.runs[title]

    def judge(self, work, value, *, most=math.inf, least=0):
        target = f"at most {most}" if most < math.inf else f"at least {least}"
        verdict = "not measured" if math.isnan(value) else "met" if least <= value <= most else "MISSED"
        self.missed += verdict != "met"
        print(f"{work:58} {value:8.2f}  {target:14} {verdict}", flush=True)

    def positions(self, name, level, *arguments):
        title = f"{name} {level}"
        run = self.bench(title, self.shape(name), "--level", level, *arguments)
        self.judge(f"{title}: OpenSubdiv's set-up / ours", ratio(run, "opensubdiv_setup_ms", "setup_ms"), least=100)
        self.judge(f"{title}: table bytes a vertex", ratio(run, "table_bytes", "vertices"), most=3)
        return title, run

    def gpu_set(self):
        product = 1
        for name, level in SET:
            title, run = self.positions(name, level, *(["--layouts"] if (name, level) == SET[0] else []))
            product *= ratio(run, "osier_us")
            self.judge(f"{title}: positions / floor", ratio(run, "osier_us"), most=1.5)
            self.judge(f"{title}: stable order / floor", ratio(run, "stable_us"), most=3)
            self.judge(f"{title}: level kernels / floor", ratio(run, "levels_us"), most=7)
            for layout in run["layouts"][1:]:
                cost = layout["osier_us"] / layout["width"] / (run["layouts"][0]["osier_us"] / 3)
                self.judge(f"width {layout['width']}, stride {layout['stride']}: a byte / width 3's", cost, most=1.5)
            run = self.bench(f"{title}, normals", self.shape(name), "--level", level, "--limit", "--normals")
            self.judge(f"{title}: limit and normals / floor", ratio(run, "osier_us"), most=1.6)
        self.judge("positions / floor, geometric mean", product ** (1 / len(SET)), most=1.35)

    def gpu_others(self):
        triangles, dense = self.folder / "triangles.obj", self.folder / "dense.obj"
        workloads.write_triangles(self.shape("Bigguy"), triangles)
        for scheme, mesh in ("loop", triangles), ("bilinear", self.shape("Bigguy")):
            run = self.bench(f"Bigguy 6, {scheme}", mesh, "--level", 6, "--scheme", scheme, "--no-peer")
            self.judge(f"Bigguy 6, {scheme} / floor", ratio(run, "osier_us"), most=1.8)
        workloads.write_dense(self.options.programs / "osier", self.shape("ArmorGuy"), dense)
        run = self.bench("dense cage", dense, "--level", 2)
        self.judge("dense cage: OpenSubdiv / ours", ratio(run, "opensubdiv_us", "osier_us"), least=3)
        self.judge("dense cage: its topology / our set-up", ratio(run, "opensubdiv_topology_ms", "setup_ms"), least=5)
        for title, most_valence in ("crowd", 32), ("crowd with poles", math.inf):
            workloads.write_crowd(self.options.shapes, self.folder / title, most_valence)
            run = self.bench(title, self.folder / title, *CROWD, "--no-peer")
            self.judge(f"{title} / floor", ratio(run, "osier_us"), most=2.5)

    def cpu(self):
        self.peak_memory()
        for name, level in SET:
            title, run = self.positions(name, level, "--threads", 1)
            self.judge(f"{title}: OpenSubdiv / ours, one thread", ratio(run, "opensubdiv_us", "osier_us"), least=8)

    def peak_memory(self):
        output = self.folder / "out.ply"
        command = [self.options.programs / "osier", "subdivide", self.shape("Bigguy"), "--level", "6", "-o", output]
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
        peak = 1024 * usage.ru_maxrss / output.stat().st_size if status == 0 else math.nan
        self.judge("Bigguy 6 to PLY: peak memory / the file", peak, most=1.5)


def ratio(run, top, bottom="floor_us"):
    return math.nan if run[top] is None else run[top] / run[bottom]


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="The exit status is 1 unless every target is met.")
    parser.add_argument("shapes", type=Path, help="a folder with catmark_bigguy.obj and the others")
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    parser.add_argument("--output", type=Path, default=Path("build/benchmark.json"), help="for the raw figures")
    with tempfile.TemporaryDirectory() as folder:
        suite = Suite(parser.parse_args(), Path(folder))
        for part in (suite.gpu_others, suite.gpu_set) if suite.options.backend == "cuda" else (suite.cpu,):
            part()
    return 1 if suite.missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
