import numpy as np

CUBE = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float32)
QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])

# The sample meshes, with their schemes: creases, polygons, boundaries, edits and non-manifold places.
SAMPLES = {
    "creases.obj": "catmark",
    "edits.obj": "catmark",
    "non_manifold.obj": "catmark",
    "smooth_triangles.obj": "catmark",
    "sheet.obj": "bilinear",
    "loop_edits.obj": "loop",
}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def random_locations(surface, count, seed=0):
    """Away from the lines where pieces of the surface meet, so that differences do not straddle one."""
    random = np.random.default_rng(seed)
    uvs = (random.integers(0, 3 if surface.mesh.scheme == "loop" else 8, (count, 2)) + np.array([0.3, 0.4])) / 8
    return random.integers(0, surface.face_count, count), uvs.astype(np.float32)
