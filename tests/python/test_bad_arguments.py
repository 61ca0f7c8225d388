"""Whatever Python passes gives an exception that says what is wrong."""

import numpy as np
import osier
import pytest
from shapes import CUBE, QUADS

CASES = [
    ({"vertices": CUBE[:, :2]}, ValueError, r"vertices must have the shape \(n, 3\)"),
    ({"vertices": CUBE.astype(complex)}, TypeError, "vertices must hold real numbers"),
    ({"vertices": "cube"}, TypeError, "vertices must hold real numbers"),
    ({"vertices": [[1, 2, 3], [1, 2]]}, ValueError, "rows of vertices differ"),
    ({"vertices": CUBE * np.nan}, ValueError, "finite"),
    ({"vertices": CUBE[:7]}, ValueError, "vertex 7"),
    ({"faces": QUADS * 1.0}, TypeError, "faces must hold integers"),
    ({"faces": QUADS - 1}, ValueError, "faces holds -1"),
    ({"faces": QUADS + 2**32}, ValueError, "out of range"),
    ({"faces": QUADS[:, :2]}, ValueError, "3 corners, not 2"),
    ({"faces": QUADS.ravel()}, ValueError, "face_sizes"),
    ({"faces": None}, TypeError, "vertices and faces"),
    ({"face_sizes": [4] * 7}, ValueError, "face_sizes"),
    ({"level": -1}, ValueError, "level must be from 0 to 15"),
    ({"level": 2.5}, TypeError, "level must be an integer"),
    ({"level": 15}, MemoryError, "limit"),
    ({"scheme": "doo-sabin"}, ValueError, "scheme must be one of"),
    ({"scheme": "loop"}, ValueError, "triangles"),
    ({"creases": [[0, 7]]}, ValueError, "edge"),
    ({"creases": [[0, 1]], "crease_sharpness": [1, 2]}, ValueError, "crease_sharpness must be one number"),
    ({"corners": [8]}, ValueError, "vertex 8"),
    ({"holes": [6]}, ValueError, "face 6"),
    ({"uvs": np.zeros((7, 2))}, ValueError, "UV 7"),
    ({"uvs": np.zeros((8, 2)), "face_uvs": QUADS[1:]}, ValueError, "face_uvs has 20 corners"),
    ({"materials": ["clay"], "face_materials": [0]}, ValueError, "face_materials has 1"),
    ({"sharpness": 1}, TypeError, "sharpness"),
]


@pytest.mark.parametrize(("change", "kind", "message"), CASES)
def test_a_bad_cage(change, kind, message):
    with pytest.raises(kind, match=message):
        osier.subdivide(**{"vertices": CUBE, "faces": QUADS, **change})


def test_bad_frames():
    refiner = osier.Refiner(CUBE, QUADS, 1)
    for data in CUBE[1:], CUBE.T, CUBE[:, :0], CUBE[None, None], 1.0, np.zeros((8, 1025)):
        with pytest.raises(osier.InputError, match=r"shape|width"):
            refiner(data)
    shared = np.zeros((26, 3), np.float32)
    for out in np.zeros((26, 3)), shared[1:], shared[::-1], shared:
        with pytest.raises(osier.InputError, match="out must"):
            refiner(shared[:8], out=out)
    with pytest.raises(TypeError, match="writable"):
        refiner(CUBE, out=np.broadcast_to(np.float32(0), (26, 3)))
    with pytest.raises(osier.InputError, match="3"):
        refiner.normals(CUBE[:, :2])
    with pytest.raises(osier.InputError, match="7"):
        refiner.refine_face_varying(np.zeros((7, 2)), QUADS)


def test_bad_files(tmp_path):
    with pytest.raises(OSError, match=r"absent\.obj"):
        osier.Mesh.read(tmp_path / "absent.obj")
    with pytest.raises(ValueError, match="extension"):
        osier.subdivide(CUBE, QUADS).write(tmp_path / "out.fbx")
    assert not list(tmp_path.iterdir())
