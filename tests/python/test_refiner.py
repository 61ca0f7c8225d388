"""The Python package with NumPy."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import osier as package
import pytest
from shapes import CUBE, QUADS, SAMPLES, noise


def test_a_cube_gets_the_textbook_points():
    vertices, faces = package.subdivide(CUBE, QUADS, level=1)
    assert (vertices.shape, vertices.dtype, faces.shape) == ((26, 3), np.float32, (24, 4))
    kinds = np.unique(np.sort(np.abs(vertices), axis=1).round(5), axis=0)
    np.testing.assert_allclose(kinds, [[0, 0, 1], [0, 0.75, 0.75], [5 / 9] * 3], atol=1e-5)


def test_faces_may_be_a_table_lists_or_flat():
    expected = package.subdivide(CUBE, QUADS).vertices
    for faces, options in (QUADS.tolist(), {}), (QUADS.astype(np.uint8), {}), (QUADS.ravel(), {"face_sizes": [4] * 6}):
        np.testing.assert_array_equal(package.subdivide(CUBE.tolist(), faces, **options).vertices, expected)
    mixed = package.subdivide(CUBE, [*QUADS[1:].tolist(), [0, 1, 3], [0, 3, 2]], level=1)
    assert len(mixed.faces) == 5 * 4 + 2 * 3


def test_tags_take_effect():
    edges = np.stack([QUADS, np.roll(QUADS, 1, axis=1)], axis=-1).reshape(-1, 2)
    sharp = package.subdivide(CUBE, QUADS, 3, creases=edges, holes=[0])
    np.testing.assert_allclose(np.abs(sharp.vertices).max(axis=1), 1, atol=1e-6)
    assert len(sharp.faces) == 5 * 64
    assert package.subdivide(CUBE, QUADS, 3, corners=[7]).vertices.max(axis=0).tolist() == [1, 1, 1]


def test_a_cage_is_written_with_its_tags(meshes, tmp_path):
    cage = package.Mesh.read(meshes / "pawn.obj").replace(
        holes=[3], corners=[5], corner_sharpness=1.5, boundary="corner"
    )
    cage.write(tmp_path / "cage.obj")
    assert package.Mesh.read(tmp_path / "cage.obj").same_tables(cage)
    assert not cage.replace(holes=[4]).same_tables(cage)


def test_any_width_layout_and_number_of_frames():
    refiner, data = package.Refiner(CUBE, QUADS, 3), np.random.default_rng(0).random((4, 8, 9), np.float32)
    weights = refiner(np.eye(8)).astype(float)
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-6)
    for view in data, data[0, :, 0], data[1, :, 2:7], data[:, ::-1], data[::2, :, ::3], np.asfortranarray(data[2]):
        np.testing.assert_allclose(refiner(view), weights @ view, atol=1e-6)
    out = np.full((refiner.vertex_count, 5), 7, np.float32)
    refiner(CUBE, out=out[:, 1:4])
    np.testing.assert_allclose(out[:, 1:4], weights @ CUBE, atol=1e-6)
    assert (out[:, [0, 4]] == 7).all()
    np.testing.assert_allclose(refiner.transpose(out), weights.T @ out, rtol=1e-5)


def test_normals_point_outwards():
    smooth = package.subdivide(CUBE, QUADS, 3, normals=True, limit=True)
    points, normals = smooth.vertices[smooth.faces], smooth.normals[smooth.face_normals]
    assert (np.sum(points * normals, axis=-1) > 0.97 * np.linalg.norm(points, axis=-1)).all()


def test_a_refiner_pickles_and_serves_threads(meshes):
    refiner = package.Refiner(package.Mesh.read(meshes / "edits.obj"), level=4, limit=True)
    copy, frames = pickle.loads(pickle.dumps(refiner)), [refiner.mesh.vertices * i for i in range(32)]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(copy, frames)), [refiner(frame) for frame in frames])


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("level", "limit"), [(0, False), (0, True), (1, False), (3, True)])
@pytest.mark.filterwarnings("ignore:the weights leave out")
def test_the_weights_are_the_matrix_of_a_call(meshes, name, level, limit):
    refiner = package.Refiner(package.Mesh.read(meshes / name, SAMPLES[name]), level=level, limit=limit)
    identity = np.eye(len(refiner.mesh.vertices))
    for matrix, dense in [
        (refiner.weights(), refiner(identity, skip_edits=True)),
        (refiner.weights(varying=True), refiner.varying(identity)),
    ]:
        matrix.check_format()
        assert matrix.has_canonical_format
        assert matrix.data.all()
        np.testing.assert_allclose(matrix.toarray(), dense, atol=1e-6)


def test_weights_need_only_numpy_and_name_what_they_leave_out(meshes):
    weights, columns, starts = package.Refiner(CUBE, QUADS, 1).weights("numpy")
    assert columns[: starts[1]].tolist() == list(range(7))  # a corner draws on all but the one opposite
    np.testing.assert_allclose(36 * weights[: starts[1]], [15, 6, 6, 1, 6, 1, 1], atol=1e-5)
    with pytest.warns(package.LeftOutWarning, match="edits"):
        package.Refiner(package.Mesh.read(meshes / "edits.obj")).weights()


def test_varying_data_is_linear_within_faces():
    refiner = package.Refiner(CUBE, QUADS, 3, limit=True)
    u, v = refiner.location_uvs.T[..., None]
    a, b, c, d = CUBE[QUADS[refiner.location_faces]].transpose(1, 0, 2)
    expected = (1 - v) * ((1 - u) * a + u * b) + v * ((1 - u) * d + u * c)
    np.testing.assert_allclose(refiner.varying(np.stack([CUBE, -CUBE])), [expected, -expected], atol=1e-6)


def test_face_varying_tables_follow_their_indices():
    refiner, values = package.Refiner(CUBE, QUADS, 2), noise(2, 24, 2)
    for indices in np.arange(24).reshape(6, 4), QUADS, QUADS + 16:
        refined, faces = refiner.refine_face_varying(values, indices)
        uvs = package.Refiner(CUBE, QUADS, 2, uvs=values[1], face_uvs=indices)
        np.testing.assert_allclose(refined[1][faces], uvs.uvs[uvs.face_uvs], atol=1e-6)
    np.testing.assert_array_equal(refiner.face_varying(QUADS + 16)(values), refined)
