"""Builds the fuzzers with Clang under ASan and UBSan, in build-fuzz/, and runs each in turn.

run.py [--seconds N] [NAME ...]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-fuzz"
NAMES = ["obj", "ply", "mesh", "scan", "mtl", "gltf", "dds", "image", "topology"]
PLY = (
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty double y\nproperty short z\n"
    "property uchar red\nelement face 1\nproperty list uchar int vertex_indices\nproperty list int float texcoord\n"
    "end_header\n0 0 0 1\n1 0 0 2\n0 1 0 3\n3 0 1 2 6 0 0 1 0 0 1\n"
)
STRIPS = (
    "ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment material 0 a\nelement vertex 4\nproperty float x\n"
    "property float y\nproperty float z\nproperty float q\nelement face 1\nproperty list uchar int vertex_indices\n"
    "property int material_index\nproperty list uchar float w\nelement tristrips 1\n"
    "property list int int vertex_indices\nelement seam_copy 1\nproperty int original\nend_header\n"
    "0 0 0 1\n1 0 0 2\n0 1 0 3\n0 0 0 4\n3 0 1 2 1 3 1 2 3\n4 3 2 1 -1\n0\n"
)
FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 {} 1\nendloop\nendfacet\n"
STL = f"solid a\n{FACET.format(1)}endsolid a\nsolid b\n{FACET.format(-1)}endsolid b\n"
OFF = "COFF\n3 2 0\n0 0 0 1 0 0\n1 0 0 0 1 0 1\n0 1 0 0 0 1\n3 0 1 2 255 0 0 9\n2 0 1\n"
SHADED = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 0 0\n#MRGB ff102030\nvn 0 0 1\nvt 1 1\nf 1/1/1 2//1 3\nf\ns 1\nf 4 1 3\n"
PTX = "2\n1\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n5 0 0 1\n0 0 0 0.5\n1 2 3 0.5\n"
MTL = "newmtl a\nKd 0,5 1 0\nmap_Kd -s 1 1 1 -clamp on x y.png\nnewmtl b c\nnorm n.dds\n"


def osier(*arguments):
    subprocess.run([BUILD / "bin/osier", *arguments], check=True, capture_output=True)


def seed(name, folder):
    texts = {"ply": [PLY], "mtl": [MTL], "scan": ["x,y,z\n0,0,0\n1,0,nan\n0,1,2\n5,1,1\n", "1,5;2;3\n"]}.get(name, [])
    texts += {"ply": [STRIPS], "mesh": [STL, OFF, STRIPS, SHADED], "scan": [PTX, "1\n1 2 3\n1\n4 5 6\n"]}.get(name, [])
    if name in ("obj", "mesh", "scan"):
        texts += [path.read_text() for path in (ROOT / "meshes").glob("*.obj") if path.stat().st_size < 4000]
    for number, text in enumerate(texts):
        for encoding in "utf-8", "utf-16":
            (folder / f"{number}-{encoding}").write_text(text, encoding)
    if name == "ply":
        (folder / "big").write_bytes(PLY.replace("ascii", "binary_big_endian").encode() + bytes(60))
        osier("subdivide", ROOT / "meshes/sheet.obj", "--level", "0", "--normals", "-o", folder / "little.ply")
    if name == "mesh":
        osier("subdivide", ROOT / "meshes/creases.obj", "--level", "0", "-o", folder / "binary.stl")
    if name == "gltf":
        for spaces in range(48):  # the size chooses the options
            (folder / f"{spaces}.gltf").write_text((ROOT / "tests/support/rigged.gltf").read_text() + " " * spaces)
        osier("subdivide", folder / "0.gltf", "--level", "0", "-o", folder / "packed.glb")
    for number in range(200 if name == "topology" else 0):  # from nothing, libFuzzer stays with a face or two
        (folder / str(number)).write_bytes(np.random.default_rng(number).bytes(160))
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (5, 9, 3), np.uint8))
    if name in ("image", "dds"):
        for ending in "png", "jpg", "tga", "ppm":
            image.save(folder / f"rgb.{ending}")
        image.quantize(4).save(folder / "runs.tga", compression="tga_rle")
        image.save(folder / "progressive.jpg", progressive=True)
    for kind in ("bc1", "bc2", "bc3n", "bc5", "ctx1") if name == "dds" else ():
        osier("compress", folder / "rgb.png", "--format", kind, "-o", folder / f"{kind}.dds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    subprocess.run(["cmake", "--preset", "fuzz"], cwd=ROOT, check=True)
    targets = ["osier", *(f"fuzz_{name}" for name in options.names)]
    subprocess.run(["cmake", "--build", BUILD, "-j", str(os.cpu_count()), "--target", *targets], check=True)
    failures = 0
    for name in options.names:
        corpus = BUILD / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        seed(name, corpus)
        flags = f"-max_total_time={options.seconds}", "-max_len=4096", "-timeout=10", f"-artifact_prefix={name}-"
        failures += subprocess.run([BUILD / f"tests/fuzz_{name}", corpus, *flags], cwd=BUILD).returncode != 0
    sys.exit(failures)
