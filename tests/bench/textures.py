"""Runs osier-bench-textures over a set of images, and judges BC1's quality and speed."""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import mean

import targets

# For the images in docs/performance.md. The rates are an H100's.
LEAST_PSNR = {"normal": 36.20, "best": 36.29}
MOST_TIME_OVER_STB_DXT = {"normal": 5}
LEAST_GPIXELS_A_SECOND = {"fast": 30, "normal": 8, "best": 1.5}


def bench(programs, image, quality, *flags):
    command = [programs / "osier-bench-textures", image, "--format", "bc1", "--quality", quality, *flags]
    return json.loads(subprocess.check_output(command))


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="The exit status is 1 unless every target is met.")
    parser.add_argument("images", type=Path, nargs="+")
    parser.add_argument("--gpu-image", type=Path, help="also time the GPU, on this image")
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    o = parser.parse_args()
    for quality, least in LEAST_PSNR.items():
        runs = [bench(o.programs, image, quality, "--backend", "cpu", "--threads", "1") for image in o.images]
        targets.judge(f"{quality}: mean PSNR", mean(run["psnr"] for run in runs), ">=", least)
        if quality in MOST_TIME_OVER_STB_DXT:
            cost = sum(run["osier_ms"] for run in runs) / sum(run["stb_dxt_bc1_ms"] for run in runs)
            targets.judge(f"{quality}: one thread / stb_dxt", cost, "<=", MOST_TIME_OVER_STB_DXT[quality])
    for quality, least in LEAST_GPIXELS_A_SECOND.items() if o.gpu_image else ():
        rate = bench(o.programs, o.gpu_image, quality, "--backend", "cuda")["gpixels_per_second"]
        targets.judge(f"{quality}: Gpixels a second", rate, ">=", least)
    return targets.exit_status()


if __name__ == "__main__":
    raise SystemExit(main())
