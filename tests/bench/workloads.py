"""The benchmark's meshes that are made here: triangles, a dense cage, and a crowd; and a stand-in for a scan."""

import shutil
import subprocess
from collections import Counter

import numpy as np
from scipy.spatial import ConvexHull


def statements(path, *keywords):
    lines = (line.split() for line in path.read_text(errors="replace").splitlines())
    return [words for words in lines if words and words[0] in keywords]


def faces_of(path):
    return [[int(corner.split("/")[0]) - 1 for corner in words[1:]] for words in statements(path, "f")]


def write_triangles(source, target):
    lines = [" ".join(words) for words in statements(source, "v")]
    lines += [f"f {f[0] + 1} {f[i] + 1} {f[i + 1] + 1}" for f in faces_of(source) for i in range(1, len(f) - 1)]
    target.write_text("\n".join(lines) + "\n")


def write_dense(osier, source, target, level=2):
    """Refines a cage, and tags the sharpness that is left. The stable order says where each edge's points are."""
    command = [osier, "subdivide", source, "--level", str(level), "--no-uvs", "--backend", "cpu", "-o", target]
    subprocess.run(command, check=True, capture_output=True)
    inside, first_point, chains, tags = 2**level - 1, len(statements(source, "v")), {}, []
    for face in faces_of(source):
        for a, b in zip(face, face[1:] + face[:1], strict=True):
            first = first_point + inside * len(chains)
            chains.setdefault(frozenset((a, b)), [a, *range(first, first + inside), b])
    for words in statements(source, "t"):
        if words[1:3] != ["crease", "2/1/0"]:
            tags += [" ".join(words)] if words[1] == "interpolateboundary" else []
        elif (sharpness := float(words[5])) > level:
            chain, left = chains[frozenset(map(int, words[3:5]))], sharpness if sharpness >= 10 else sharpness - level
            tags += [f"t crease 2/1/0 {chain[i]} {chain[i + 1]} {left}" for i in range(inside + 1)]
    with target.open("a") as file:
        file.write("\n".join(tags) + "\n")


def write_irregular(target, triangles=70_000):
    """Random points on a sphere, whose hull has the mixed valences of a decimated scan. Near faces stay together."""
    points = np.random.default_rng(1).normal(size=(triangles // 2 + 2, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    points = points[np.lexsort((np.arctan2(points[:, 1], points[:, 0]), np.round(50 * points[:, 2])))]
    faces = ConvexHull(points).simplices
    faces = np.where(np.linalg.det(points[faces])[:, None] > 0, faces, faces[:, ::-1])
    lines = [f"v {x:.7f} {y:.7f} {z:.7f}" for x, y, z in points]
    lines += [f"f {a} {b} {c}" for a, b, c in faces[np.argsort(faces.min(1), kind="stable")] + 1]
    target.write_text("\n".join(lines) + "\n")


def write_creased(source, target):
    """Gives every edge a sharpness of its own."""
    edges = sorted({tuple(sorted(edge)) for f in faces_of(source) for edge in zip(f, f[1:] + f[:1], strict=True)})
    tags = [f"t crease 2/1/0 {a} {b} {4 * (i * 0.618034 % 1):.5f}\n" for i, (a, b) in enumerate(edges)]
    target.write_text(source.read_text(errors="replace") + "\n" + "".join(tags))


def write_crowd(shapes, folder, most_valence):
    """The Catmull-Clark shapes of up to 2,000 faces, but for those with edits, which OpenSubdiv's refiner lacks."""
    folder.mkdir(exist_ok=True)
    for path in shapes.glob("catmark_*.obj"):
        faces, edited = faces_of(path), any(words[1].endswith("edit") for words in statements(path, "t"))
        valence = max(Counter(vertex for face in faces for vertex in face).values())
        if len(faces) <= 2000 and valence <= most_valence and not edited:
            shutil.copyfile(path, folder / path.name)
