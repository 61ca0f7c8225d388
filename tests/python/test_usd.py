import numpy as np
import osier
import pytest
from shapes import CUBE, QUADS

Usd, UsdGeom, Sdf = (pytest.importorskip(f"pxr.{name}") for name in ("Usd", "UsdGeom", "Sdf"))


@pytest.fixture
def cube():
    stage = Usd.Stage.CreateInMemory()
    mesh = UsdGeom.Mesh.Define(stage, "/cube")
    mesh.CreatePointsAttr(CUBE)
    mesh.CreateFaceVertexCountsAttr([4] * 6)
    mesh.CreateFaceVertexIndicesAttr(QUADS.ravel().tolist())
    yield mesh  # noqa: PT022 - the stage must stay alive


def test_defaults_are_usd_s(cube):
    assert osier.from_usd(cube).same_tables(
        osier.Mesh(CUBE, QUADS, boundary="corner", uv_interpolation="corners-plus1")
    )


@pytest.mark.parametrize(("stored", "expected"), [([2, 3], [2, 2, 3]), ([1, 2, 3], [1, 2, 3])])
def test_tags_and_options(cube, stored, expected):
    cube.CreateCreaseIndicesAttr([0, 1, 3, 4, 5])
    cube.CreateCreaseLengthsAttr([3, 2])
    cube.CreateCreaseSharpnessesAttr(stored)
    cube.CreateCornerIndicesAttr([7])
    cube.CreateCornerSharpnessesAttr([1.5])
    cube.CreateHoleIndicesAttr([2])
    cube.CreateInterpolateBoundaryAttr("edgeOnly")
    cube.CreateFaceVaryingLinearInterpolationAttr("all")
    cube.CreateTriangleSubdivisionRuleAttr("smooth")
    tags = {"creases": [[0, 1], [1, 3], [4, 5]], "crease_sharpness": expected, "corners": [7], "corner_sharpness": 1.5}
    assert osier.from_usd(cube.GetPrim()).same_tables(osier.Mesh(CUBE, QUADS, holes=[2], triangles="smooth", **tags))


def test_a_left_handed_mesh_keeps_its_uvs_at_their_corners(cube):
    values = np.random.default_rng(0).random((24, 2), np.float32)
    primvar = UsdGeom.PrimvarsAPI(cube).CreatePrimvar("map1", Sdf.ValueTypeNames.TexCoord2fArray, "faceVarying")
    primvar.Set(values)
    primvar.SetIndices(list(range(23, -1, -1)))
    cube.CreateOrientationAttr("leftHanded")
    mesh = osier.from_usd(cube)
    np.testing.assert_array_equal(mesh.faces.reshape(6, 4), QUADS[:, [0, 3, 2, 1]])
    np.testing.assert_array_equal(
        mesh.uvs[mesh.face_uvs].reshape(6, 4, 2), values[::-1].reshape(6, 4, 2)[:, [0, 3, 2, 1]]
    )


def test_time_samples(cube):
    cube.GetPointsAttr().Set(CUBE * 2, 1)
    cube.GetPointsAttr().Set(CUBE * 4, 3)
    assert [osier.from_usd(cube, time).vertices.max() for time in (None, 2)] == [2, 3]


def test_errors_name_the_prim(cube):
    cube.CreateCreaseLengthsAttr([3])
    with pytest.raises(osier.InputError, match="/cube: creaseLengths sum to 3"):
        osier.from_usd(cube)
    with pytest.raises(TypeError, match=r"UsdGeom\.Mesh"):
        osier.from_usd("cube.usd")


def test_what_real_stages_hold(cube):
    primvar = UsdGeom.PrimvarsAPI(cube).CreatePrimvar("st", Sdf.ValueTypeNames.TexCoord3fArray, "faceVarying")
    primvar.Set([(0.25, 0.5, 0), (1, 1, 0)])
    primvar.SetIndices([0] * 23 + [-1])
    cube.CreateCreaseIndicesAttr([0, 1, 6])
    cube.CreateCreaseLengthsAttr([3])
    cube.CreateCreaseSharpnessesAttr([2])
    cube.CreateFaceVertexCountsAttr([0] + [4] * 6)
    cube.CreateHoleIndicesAttr([-1, 3])
    with pytest.warns(osier.LeftOutWarning) as said:
        mesh = osier.from_usd(cube)
    assert mesh.uvs[mesh.face_uvs].tolist() == [[0.25, 0.5]] * 23 + [[0, 0]]
    assert (mesh.creases.tolist(), mesh.crease_sharpness.tolist(), mesh.holes.tolist()) == ([[0, 1]], [2], [2])
    assert any("no edge are left out: 1, first [1, 6]" in str(warning.message) for warning in said)


def test_other_primvars_are_carried_or_named(cube):
    primvars = UsdGeom.PrimvarsAPI(cube)
    cube.CreateDisplayColorAttr([(0.214041, 0, 1)])
    primvars.CreatePrimvar("heat", Sdf.ValueTypeNames.FloatArray, "varying").Set(list(range(8)))
    primvars.CreatePrimvar("label", Sdf.ValueTypeNames.StringArray, "uniform").Set(list("abcdef"))
    with pytest.warns(osier.LeftOutWarning, match="left out: primvars:label"):
        mesh = osier.from_usd(cube)
    np.testing.assert_allclose(mesh.colours, [[0.5, 0, 1]] * 8, atol=1e-6)
    assert [(a.name, a.interpolation, a.values.sum()) for a in mesh.attributes] == [("heat", "linear", 28)]
