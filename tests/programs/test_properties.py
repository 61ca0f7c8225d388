"""What must hold for any cage. The seeded ones have creases, holes and polygons, and some are not manifold."""

import numpy as np
import osier
import pytest
from random_cages import random_cage
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

SCHEMES = ["catmark", "loop", "bilinear"]


@pytest.fixture(params=range(24))
def case(request, tmp_path):
    seed, scheme = request.param, SCHEMES[request.param % 3]
    (tmp_path / "cage.obj").write_text(random_cage(seed, scheme))
    options = {"level": 2 + seed % 2, "limit": seed % 5 < 2, "method": "levels" if seed % 7 < 2 else "leap"}
    return osier.Mesh.read(tmp_path / "cage.obj").replace(scheme=scheme), options, np.random.default_rng(seed)


def test_weights_sum_to_one_and_none_is_negative(case):
    cage, options, _ = case
    weights = osier.Refiner(cage, **options)(np.eye(len(cage.vertices)))
    assert np.abs(weights.sum(axis=1) - 1).max() < 2e-6
    assert weights.min() > -1e-6


def test_moving_the_cage_moves_the_surface_and_nothing_else(case):
    cage, options, random = case
    turn, shift = Rotation.from_rotvec(random.normal(size=3)), random.normal(size=3)
    before = osier.subdivide(cage, normals=True, **options)
    after = osier.subdivide(cage.replace(vertices=turn.apply(np.array(cage.vertices)) + shift), normals=True, **options)
    assert np.abs(after.vertices - turn.apply(before.vertices) - shift).max() < 1e-5
    assert np.quantile(np.abs(after.normals - turn.apply(before.normals))[before.face_normals], 0.99) < 1e-3
    assert np.array_equal(after.faces, before.faces)
    assert np.array_equal(after.uvs, before.uvs)


def test_renumbering_changes_only_the_numbers(case):
    cage, options, random = case
    number, order = random.permutation(len(cage.vertices)), random.permutation(len(cage.face_sizes))
    corners = np.split(np.arange(len(cage.faces)), np.cumsum(cage.face_sizes)[:-1])
    taken = np.concatenate([np.roll(corners[face], random.integers(3)) for face in order])
    other = cage.replace(
        vertices=cage.vertices[np.argsort(number)],
        faces=number[cage.faces[taken]],
        face_sizes=cage.face_sizes[order],
        face_uvs=cage.face_uvs[taken],
        creases=number[cage.creases],
        corners=number[cage.corners],
        holes=np.argsort(order)[cage.holes],
    )
    results = osier.subdivide(cage, **options), osier.subdivide(other, **options)
    a, b = (np.hstack([r.vertices[r.faces].mean(axis=1), r.uvs[r.face_uvs].mean(axis=1)]) for r in results)
    assert len(a) == len(b)
    assert max(cKDTree(a).query(b)[0].max(), cKDTree(b).query(a)[0].max()) < 1e-5


def test_only_the_cages_open_edges_are_open(case):
    def open_edges(starts, ends):
        return np.sum(np.unique(np.sort([starts, ends], axis=0), axis=1, return_counts=True)[1] == 1)

    cage, options, _ = case
    faces = osier.subdivide(cage.replace(holes=[]), **options).faces
    following = np.concatenate([np.roll(face, -1) for face in np.split(cage.faces, np.cumsum(cage.face_sizes)[:-1])])
    assert (
        open_edges(faces.ravel(), np.roll(faces, -1, axis=1).ravel())
        == open_edges(cage.faces, following) << options["level"]
    )


@pytest.mark.parametrize("method", ["levels", "leap"])
@pytest.mark.parametrize("name", ["pawn.obj", "mug.obj", "creases.obj"])
def test_a_closed_mesh_stays_closed(meshes, name, method):
    faces = osier.subdivide(osier.Mesh.read(meshes / name), level=3, method=method).faces
    edges = set(zip(faces.ravel(), np.roll(faces, -1, axis=1).ravel(), strict=True))
    assert len(edges) == faces.size
    assert edges == {(b, a) for a, b in edges}
