"""Seeded OBJ cages with irregular topology, creases and UV seams."""

import math
import random

SHARPNESS = (0.3, 0.5, 1, 1.25, 2, 2.7, 3, 4.5, 10, 10)


def edges_of(face):
    return list(zip(face, face[1:] + face[:1], strict=True))


def grid_faces(rng, columns, rows, triangles):
    faces = []
    last_x, last_y = columns - rng.randrange(2), rows - rng.randrange(2)
    for y in range(last_y):
        for x in range(last_x):
            quad = [(y + dy) % rows * columns + (x + dx) % columns for dx, dy in ((0, 0), (1, 0), (1, 1), (0, 1))]
            turn = rng.randrange(4)
            a, b, c, d = quad[turn:] + quad[:turn]
            if rng.random() > 0.05:
                faces += [[a, b, c], [c, d, a]] if triangles or rng.random() < 0.2 else [[a, b, c, d]]
    return faces


def merge_two(rng, faces):
    """Joins a face to a neighbour with which it shares just one edge."""
    first = rng.choice(faces)
    for second in faces:
        if len(set(first) & set(second)) == 2 and (first[1], first[0]) in edges_of(second):
            start = second.index(first[0])
            first[1:1] = (second[start:] + second[:start])[1:-1]
            faces.remove(second)
            return


def uv_lines(rng, faces):
    """Neighbouring faces tend to share an island. A few corners get a value of their own."""
    numbers, lines, island = {}, [], 0
    for index, face in enumerate(faces):
        island = rng.randrange(3) if rng.random() < 0.25 else island
        keys = [(vertex, -index if rng.random() < 0.02 else island) for vertex in face]
        lines.append("f " + " ".join(f"{key[0] + 1}/{numbers.setdefault(key, len(numbers)) + 1}" for key in keys))
    return [f"vt {rng.random():.4f} {rng.random():.4f}" for _ in numbers] + lines


def random_cage(seed, scheme):
    rng = random.Random(f"{scheme} {seed}")
    columns, rows = rng.randint(4, 7), rng.randint(4, 7)
    lines = []
    for y in range(rows):
        for x in range(columns):
            around, tube = 2 * math.pi * x / columns, 2 * math.pi * y / rows
            radius = 2 + math.cos(tube)
            point = (radius * math.cos(around), radius * math.sin(around), math.sin(tube))
            lines.append("v " + " ".join(f"{value + rng.uniform(-0.2, 0.2):.4f}" for value in point))
    faces = grid_faces(rng, columns, rows, scheme == "loop")
    for _ in range(0 if scheme == "loop" else 3):
        merge_two(rng, faces)
    if seed % 4 == 0:
        rng.choice(faces).reverse()
        a, b = rng.choice(faces)[:2]
        faces.append([a, b, rng.choice([vertex for vertex in range(columns * rows) if vertex not in (a, b)])])
    lines += uv_lines(rng, faces)
    density = rng.choice((0, 0.05, 0.2, 0.5))
    for a, b in (edge for face in faces for edge in edges_of(face) if rng.random() < density):
        lines.append(f"t crease 2/1/0 {a} {b} {rng.choice(SHARPNESS)}")
    lines += [f"t corner 1/1/0 {rng.choice(face)} {rng.choice(SHARPNESS)}" for face in rng.sample(faces, 3)]
    lines.append(f"t hole 1/0/0 {rng.randrange(len(faces))}")
    lines.append(f"t interpolateboundary 1/0/0 {rng.choice((1, 2))}")
    lines.append(f"t creasemethod 0/0/1 {rng.choice(('normal', 'normal', 'chaikin'))}")
    lines.append(f"t smoothtriangles 0/0/1 {rng.choice(('catmark', 'smooth'))}")
    return "\n".join(lines) + "\n"


def write_cages(folder, count):
    for seed in range(count):
        scheme = ("catmark", "loop", "catmark", "loop", "catmark", "catmark", "bilinear")[seed % 7]
        (folder / f"{scheme}_random{seed}.obj").write_text(random_cage(seed, scheme))
