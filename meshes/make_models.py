"""Writes pawn.obj and mug.obj beside this file, or into the folder given."""

import math
import sys
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float, float]
Uv = tuple[float, float]
Corner = tuple[int, Uv]
Ring = tuple[float, float, float]  # radius, height, sharpness

SIDES = 16  # round a turned shape, so that a 4 x 4 grid closes each end


@dataclass
class Cage:
    """Faces of one island share a UV wherever they share a vertex and a value."""

    points: list[Point] = field(default_factory=list)
    faces: list[tuple[str, list[Corner]]] = field(default_factory=list)
    creases: list[tuple[int, int, float]] = field(default_factory=list)

    def add(self, point: Point) -> int:
        self.points.append(point)
        return len(self.points) - 1

    def crease_loop(self, loop: list[int], sharpness: float) -> None:
        if sharpness > 0:
            self.creases += [(a, b, sharpness) for a, b in pairwise([*loop, loop[0]])]

    def text(self, title: str) -> str:
        def numbers(values: tuple[float, ...]) -> str:
            return " ".join(f"{round(value, 5) + 0.0:g}" for value in values)

        uvs: dict[Corner, int] = {}
        faces, current = [], ""
        for material, corners in sorted(self.faces, key=lambda face: face[0]):
            if material != current:
                faces.append(f"usemtl {material}")
                current = material
            faces.append("f " + " ".join(f"{c[0] + 1}/{uvs.setdefault(c, len(uvs)) + 1}" for c in corners))
        lines = [f"# {title} Written by make_models.py.", "mtllib models.mtl"]
        lines += [f"v {numbers(point)}" for point in self.points]
        lines += [f"vt {numbers(uv)}" for _, uv in uvs]
        lines += [*faces, "t facevaryinginterpolateboundary 1/0/0 2"]
        lines += [f"t crease 2/1/0 {a} {b} {sharpness:g}" for a, b, sharpness in self.creases]
        return "\n".join(lines) + "\n"


def add_cap(cage: Cage, ring: list[int], bulge: float, centre: Uv, material: str, *, flip: bool) -> None:
    """Closes a ring with a grid of quads, which stays smooth where a fan of triangles would pinch."""
    border = [(2, y) for y in range(-2, 2)] + [(x, 2) for x in range(2, -2, -1)]
    border += [(-x, -y) for x, y in border]
    grid = dict(zip(border, ring, strict=True))
    (x0, height, z0), (x1, _, z1) = cage.points[grid[2, 0]], cage.points[grid[0, 2]]
    for y in range(-1, 2):
        for x in range(-1, 2):
            u, v = x * (0.5 - 0.07 * abs(y)), y * (0.5 - 0.07 * abs(x))
            grid[x, y] = cage.add((u * x0 + v * x1, height + bulge * (1 - u * u - v * v), u * z0 + v * z1))
    scale = 0.11 / math.hypot(x0, z0)
    for y in range(-2, 2):
        for x in range(-2, 2):
            quad = [grid[x, y], grid[x + 1, y], grid[x + 1, y + 1], grid[x, y + 1]][:: -1 if flip else 1]
            across = -scale if flip else scale
            uvs = [(centre[0] + across * cage.points[i][0], centre[1] - scale * cage.points[i][2]) for i in quad]
            cage.faces.append((material, list(zip(quad, uvs, strict=True))))


def turn(cage: Cage, profile: list[Ring], materials: list[str], skip: tuple[int, ...] = ()) -> list[list[int]]:
    """Turns a profile about y. The bands in `skip` leave out their face on the +x side."""
    angles = [2 * math.pi * (i - SIDES // 2 + 0.5) / SIDES for i in range(SIDES)]
    rings = [[cage.add((r * math.cos(a), y, -r * math.sin(a))) for a in angles] for r, y, _ in profile]
    lengths = [0.0]
    for below, above in pairwise(profile):
        lengths.append(lengths[-1] + math.dist(below[:2], above[:2]))
    for band in range(len(profile) - 1):
        for i in range(SIDES):
            if band not in skip or i != SIDES // 2 - 1:
                cells = [(i, band), (i + 1, band), (i + 1, band + 1), (i, band + 1)]
                quad = [(rings[y][x % SIDES], (x / SIDES, 0.26 + 0.73 * lengths[y] / lengths[-1])) for x, y in cells]
                cage.faces.append((materials[band], quad))
    for ring, (_, _, sharpness) in zip(rings, profile, strict=True):
        cage.crease_loop(ring, sharpness)
    return rings


def pawn() -> Cage:
    profile: list[Ring] = [
        *((0.62, 0, 0), (0.8, 0, 10), (0.8, 0.1, 2.5), (0.74, 0.13, 3), (0.86, 0.24, 0), (0.74, 0.4, 0)),
        *((0.55, 0.46, 2.2), (0.58, 0.55, 1.5), (0.46, 0.58, 2), (0.3, 0.85, 0), (0.22, 1.25, 0), (0.21, 1.5, 2.4)),
        *((0.47, 1.54, 1.2), (0.47, 1.62, 1.2), (0.2, 1.7, 3), (0.39, 1.8, 0), (0.47, 2.04, 0), (0.41, 2.27, 0)),
        (0.26, 2.41, 0),
    ]
    cage = Cage()
    rings = turn(cage, profile, ["felt"] + ["boxwood"] * len(profile))
    add_cap(cage, rings[0], 0, (0.125, 0.125), "felt", flip=True)
    add_cap(cage, rings[-1], 0.075, (0.375, 0.125), "boxwood", flip=False)
    return cage


def add_handle(cage: Cage, low: list[int], high: list[int]) -> None:
    """Joins two square openings with a tube. Each lists its outer edge and then its inner one, from +z."""
    path = [(1.04, 0.5, -1.35), (1.36, 0.62, -0.8), (1.66, 1.0, -0.25), (1.68, 1.45, 0.55), (1.36, 1.68, 1.4)]
    path.append((1.06, 1.6, 1.75))
    loops = [low]
    for x, y, angle in path:
        dx, dy = 0.075 * math.cos(angle), 0.075 * math.sin(angle)
        section = [(1, 1), (1, -1), (-1, -1), (-1, 1)]
        loops.append([cage.add((x + out * dx, y + out * dy, 0.17 * side)) for out, side in section])
    loops.append(high)
    for step in range(len(loops) - 1):
        for i in range(4):
            cells = [(i, step), (i + 1, step), (i + 1, step + 1), (i, step + 1)]
            quad = [(loops[t][k % 4], (0.52 + 0.47 * t / (len(loops) - 1), 0.24 - 0.0575 * k)) for k, t in cells]
            cage.faces.append(("glaze", quad))
    cage.crease_loop(low, 0.8)
    cage.crease_loop(high, 0.8)


def mug() -> Cage:
    outside: list[Ring] = [(0.5, 0.06, 0), (0.6, 0.06, 2), (0.62, 0, 10), (0.72, 0, 10), (0.73, 0.1, 2.5)]
    outside += [(0.88, 0.2, 0), (0.92, 0.38, 0), (0.93, 0.62, 0), (0.92, 1.05, 0), (0.9, 1.45, 0), (0.9, 1.69, 0)]
    outside += [(0.9, 1.8, 3), (0.94, 1.83, 1.5), (0.96, 2, 0.6)]
    inside: list[Ring] = [(0.86, 2, 0.6), (0.82, 1.75, 0), (0.84, 0.7, 0), (0.8, 0.3, 0), (0.55, 0.22, 0)]
    cage = Cage()
    materials = ["clay"] * 4 + ["glaze"] * (len(outside) - 4) + ["lining"] * len(inside)
    rings = turn(cage, outside + inside, materials, skip=(6, 9))
    add_cap(cage, rings[0], 0, (0.125, 0.125), "clay", flip=True)
    add_cap(cage, rings[-1], -0.01, (0.375, 0.125), "lining", flip=False)
    a, b = SIDES // 2 - 1, SIDES // 2
    low = [rings[6][a], rings[6][b], rings[7][b], rings[7][a]]
    add_handle(cage, low, [rings[10][a], rings[10][b], rings[9][b], rings[9][a]])
    return cage


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    (folder / "pawn.obj").write_text(pawn().text("A chess pawn, with semi-sharp rings and a hard foot."))
    (folder / "mug.obj").write_text(mug().text("A mug, with a handle, three materials and a hard foot."))


if __name__ == "__main__":
    main()
