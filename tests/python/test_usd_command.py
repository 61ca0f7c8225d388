"""python -m osier.usd"""

import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import osier
import pytest
from osier.usd.__main__ import main
from scipy.spatial import cKDTree
from shapes import CUBE, QUADS

NAMES = "Usd", "UsdGeom", "UsdShade", "UsdSkel", "Sdf", "Gf"
Usd, UsdGeom, UsdShade, UsdSkel, Sdf, Gf = (pytest.importorskip(f"pxr.{name}") for name in NAMES)
Types = Sdf.ValueTypeNames
PNG = b"\x89PNG and no more"


def define(stage, path, points=CUBE, faces=QUADS):
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr(points)
    mesh.CreateFaceVertexCountsAttr([len(face) for face in faces])
    mesh.CreateFaceVertexIndicesAttr([int(corner) for face in faces for corner in face])
    return mesh


def add(mesh, name, kind, interpolation, values, size=-1):
    primvar = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(name, kind, interpolation, size)
    primvar.Set(values)
    return primvar


def get(prim, name, time=None):
    return np.array(prim.GetAttribute(name).Get(Usd.TimeCode.Default() if time is None else time))


def flat(prim, name):
    return np.array(UsdGeom.PrimvarsAPI(prim).GetPrimvar(name).ComputeFlattened())


def assert_same_points(first, second):
    assert len(first) == len(second)
    assert max(cKDTree(first).query(second)[0].max(), cKDTree(second).query(first)[0].max()) < 1e-5


@pytest.fixture
def stage(tmp_path):
    (tmp_path / "asset").mkdir()
    return Usd.Stage.CreateNew(str(tmp_path / "asset/in.usda"))


@pytest.fixture
def cube(stage):
    return define(stage, "/cube")


@pytest.fixture
def run(stage, tmp_path, capsys):
    """Gives the prim /cube of a stage that is written, or the path of any other file."""

    def refine(*flags, output="out.usdc", status=0):
        stage.Save()
        found = main([str(tmp_path / "asset/in.usda"), "-o", str(tmp_path / output), *map(str, flags)])
        refine.said = capsys.readouterr().err
        assert found == status, refine.said
        if ".usd" not in output or status:
            return tmp_path / output
        refine.stage = Usd.Stage.Open(str(tmp_path / output))
        refine.stage.Reload()
        return refine.stage.GetPrimAtPath("/cube")

    return refine


def test_it_runs_as_a_module(cube, stage, root, tmp_path):
    stage.Save()
    command = [sys.executable, "-W", "error", "-m", "osier.usd", "asset/in.usda", "-o", "out.ply", "--level", "1"]
    environment = os.environ | {"PYTHONPATH": str(root / "osd/python")}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "out.ply: 26 vertices, 24 faces (level 1)\n")


def test_each_time_sample_is_refined_and_the_rest_is_kept(cube, run):
    for time in 1, 3:
        cube.GetPointsAttr().Set(CUBE * time, time)
        cube.CreateVelocitiesAttr().Set(CUBE * -time, time + 0.5)
    cube.AddTranslateOp().Set((1, 2, 3), 7)
    out, smooth = run(), osier.subdivide(CUBE, QUADS).vertices
    assert out.GetAttribute("points").GetTimeSamples() == [1, 3]
    for name, time, wanted in ("points", None, smooth), ("points", 3, 3 * smooth), ("velocities", 3.5, -3 * smooth):
        np.testing.assert_allclose(get(out, name, time), wanted, atol=1e-6)
    np.testing.assert_allclose(get(out, "extent", 3), [3 * smooth.min(0), 3 * smooth.max(0)], atol=1e-6)
    assert get(out, "xformOp:translate", 7).tolist() == [1, 2, 3]
    assert "warning" not in run.said


def test_topology_may_change_over_time(stage, run):
    mesh = UsdGeom.Mesh.Define(stage, "/cube")
    for time, faces in enumerate([QUADS[:0], QUADS, QUADS[:2]]):
        mesh.CreatePointsAttr().Set(CUBE, time)
        mesh.CreateFaceVertexCountsAttr().Set([4] * len(faces), time)
        mesh.CreateFaceVertexIndicesAttr().Set(faces.ravel().tolist(), time)
    out = run("--level", 1)
    assert [len(get(out, "faceVertexCounts", time)) for time in range(3)] == [0, 24, 8]
    assert [len(get(out, "points", time)) for time in range(3)] == [0, 26, 18]


@pytest.mark.parametrize("scheme", ["catmullClark", "loop"])
@pytest.mark.parametrize("level", [0, 1, 2])
def test_the_sharpness_that_remains_gives_the_same_surface(stage, run, scheme, level):
    triangles = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    mesh = define(stage, "/cube", faces=triangles if scheme == "loop" else [*triangles[:2], *QUADS[1:]])
    mesh.CreateSubdivisionSchemeAttr(scheme)
    mesh.CreateOrientationAttr("leftHanded")
    mesh.CreateCreaseIndicesAttr([*QUADS[0].tolist(), *QUADS[1, :2].tolist()])
    mesh.CreateCreaseLengthsAttr([4, 2])
    mesh.CreateCreaseSharpnessesAttr([2.5, 10, 1, 3])
    mesh.CreateCornerIndicesAttr([7, 6])
    mesh.CreateCornerSharpnessesAttr([3.25, 0.5])
    wanted, found = osier.subdivide(osier.from_usd(mesh), level=4), osier.from_usd(run("--level", level))
    found = osier.subdivide(found, level=4 - level)
    assert_same_points(found.vertices, wanted.vertices)
    assert len({np.sign(np.linalg.det(made.vertices[made.faces[:, :3]]).sum()) for made in (found, wanted)}) == 1


def test_primvars_of_every_kind_and_subsets(cube, run):
    corners = QUADS.ravel().tolist()
    cube.CreateFaceVaryingLinearInterpolationAttr("all")
    cube.CreateHoleIndicesAttr([1])
    add(cube, "smooth", Types.Double3Array, "vertex", CUBE[::-1].tolist()).SetIndices(list(range(7, -1, -1)))
    add(cube, "linear", Types.HalfArray, "varying", CUBE.ravel().tolist(), 3)
    add(cube, "st", Types.TexCoord3fArray, "faceVarying", CUBE).SetIndices(corners)
    add(cube, "side", Types.StringArray, "uniform", list("abcdef"))
    add(cube, "id", Types.IntArray, "vertex", list(range(8)))
    add(cube, "corner", Types.IntArray, "faceVarying", corners)
    add(cube, "short", Types.FloatArray, "vertex", [1, 2])
    add(cube, "whole", Types.Float, "constant", 4)
    UsdGeom.Subset.CreateGeomSubset(cube, "some", "face", [0, 1, 5])
    out, plain = run(), osier.subdivide(CUBE, QUADS, holes=[1], scheme="bilinear")
    np.testing.assert_allclose(flat(out, "smooth"), get(out, "points"))
    np.testing.assert_allclose(flat(out, "linear").reshape(-1, 3), plain.vertices, atol=1e-3)
    np.testing.assert_allclose(flat(out, "st"), plain.vertices[plain.faces.ravel()], atol=1e-6)
    assert "".join(flat(out, "side")) == "".join(letter * 16 for letter in "acdef")
    for name, places in ("id", np.unique(plain.faces)), ("corner", plain.faces.ravel()):
        chosen = flat(out, name)[places] if name == "id" else flat(out, name)
        distances = np.linalg.norm(plain.vertices[places] - CUBE[chosen], axis=1)
        np.testing.assert_allclose(distances, cKDTree(CUBE).query(plain.vertices[places])[0], atol=1e-6)
    assert get(out.GetChild("some"), "indices").tolist() == [*range(16), *range(64, 80)]
    assert (flat(out, "whole"), out.GetAttribute("primvars:short").Get()) == (4, None)
    assert "primvars:short is left out" in run.said


def test_skins_and_blend_shapes_follow_the_scheme(cube, stage, run):
    add(cube, "skel:jointIndices", Types.IntArray, "vertex", [10 + vertex for vertex in range(8)])
    add(cube, "skel:jointWeights", Types.FloatArray, "vertex", [1] * 8)
    shape = UsdSkel.BlendShape.Define(stage, "/cube/lift")
    shape.CreateOffsetsAttr([(0, 0, 1)])
    shape.CreatePointIndicesAttr([3])
    UsdSkel.BindingAPI.Apply(cube.GetPrim()).CreateBlendShapeTargetsRel().AddTarget("/cube/lift")
    out, wanted = run(), osier.Refiner(CUBE, QUADS)(np.eye(8))
    size = UsdGeom.PrimvarsAPI(out).GetPrimvar("skel:jointWeights").GetElementSize()
    joints, weights = (get(out, f"primvars:skel:joint{part}").reshape(-1, size) for part in ("Indices", "Weights"))
    np.testing.assert_allclose(
        np.transpose([(weights * (joints == 10 + i)).sum(1) for i in range(8)]), wanted, atol=1e-6
    )
    lift = out.GetChild("lift")
    np.testing.assert_allclose(get(lift, "offsets")[:, 2], wanted[get(lift, "pointIndices"), 3], atol=1e-6)
    assert len(get(lift, "offsets")) == np.count_nonzero(wanted[:, 3])


def test_polygons_stay_unless_a_scheme_is_given_and_normals_make_polygons(cube, run):
    cube.CreateSubdivisionSchemeAttr("none")
    assert len(get(run(), "points")) == 8
    assert "--scheme would refine it" in run.said
    out = run("--scheme", "catmark", "--limit", "--normals")
    wanted = osier.subdivide(CUBE, QUADS, limit=True, normals=True)
    np.testing.assert_allclose(get(out, "normals"), wanted.normals[wanted.face_normals.ravel()], atol=1e-6)
    assert (get(out, "subdivisionScheme"), UsdGeom.Mesh(out).GetNormalsInterpolation()) == ("none", "faceVarying")


def test_polygons_that_are_split_get_a_warning(stage, run):
    define(stage, "/cube", CUBE[QUADS.ravel()], np.arange(24).reshape(6, 4)).CreateSubdivisionSchemeAttr("none")
    run("--scheme", "catmark")
    assert "/cube: it has 16 coincident vertices" in run.said


def test_instances_are_shared_in_usd_and_placed_in_one_mesh(stage, run):
    stage.CreateClassPrim("/part")
    define(stage, "/part/cube")
    for name, scale in ("left", (-1, 1, 2)), ("right", (3, 3, 3)):
        copy = UsdGeom.Xform.Define(stage, f"/{name}")
        copy.AddScaleOp().Set(scale)
        copy.GetPrim().GetReferences().AddInternalReference("/part")
        copy.GetPrim().SetInstanceable(True)
    crowd = UsdGeom.PointInstancer.Define(stage, "/crowd")
    crowd.CreatePrototypesRel().AddTarget(define(stage, "/crowd/cube").GetPath())
    crowd.CreateProtoIndicesAttr([0, 0])
    crowd.CreatePositionsAttr([(9, 0, 0), (0, 9, 0)])
    define(stage, "/hidden").CreateVisibilityAttr("invisible")
    UsdGeom.Sphere.Define(stage, "/ball")
    run()
    assert len(run.stage.GetPrototypes()) == 1
    assert len(get(run.stage.GetPrimAtPath("/left/cube"), "points")) == 98
    mesh, smooth = osier.Mesh.read(run(output="out.obj")), osier.subdivide(CUBE, QUADS)
    points = smooth.vertices
    assert_same_points(mesh.vertices, np.vstack([points * [-1, 1, 2], points * 3, *(points + 9 * np.eye(3)[:2, None])]))
    volumes = [
        np.linalg.det(v[f.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]).sum()
        for v, f in (smooth, (mesh.vertices, mesh.faces))
    ]
    assert volumes[1] == pytest.approx((2 + 27 + 1 + 1) * volumes[0], 1e-4)
    assert "invisible, proxies or guides, Sphere prims" in run.said


def test_frames_are_written_to_numbered_files(cube, run, tmp_path):
    cube.GetPointsAttr().Set(CUBE, 0)
    cube.GetPointsAttr().Set(CUBE * 3, 2)
    run("--level", 0, "--frames", "0-2", output="out.##.obj")
    assert [osier.Mesh.read(tmp_path / f"out.0{frame}.obj").vertices.max() for frame in range(3)] == [1, 2, 3]
    assert "warning" not in run.said
    assert osier.Mesh.read(run("--level", 0, "--time", 0.5, output="out.obj")).vertices.max() == 1.5
    assert "left out: animation" in run.said


@pytest.mark.parametrize("is_instance", [False, True])
def test_frames_are_posed_by_the_skeleton(stage, run, tmp_path, is_instance):
    root = UsdSkel.Root.Define(stage, "/man")
    mesh, skeleton = define(stage, "/man/body"), UsdSkel.Skeleton.Define(stage, "/man/bones")
    walk, identity = UsdSkel.Animation.Define(stage, "/man/walk"), [Gf.Matrix4d(1)]
    skeleton.CreateJointsAttr(["hip"])
    skeleton.CreateBindTransformsAttr(identity)
    skeleton.CreateRestTransformsAttr(identity)
    walk.CreateJointsAttr(["hip"])
    for time in 2, 4:
        walk.SetTransforms([Gf.Matrix4d(1).SetTranslate((10 * time, 0, 0))], time)
    UsdSkel.BindingAPI.Apply(skeleton.GetPrim()).CreateAnimationSourceRel().AddTarget("/man/walk")
    UsdSkel.BindingAPI.Apply(mesh.GetPrim()).CreateSkeletonRel().AddTarget("/man/bones")
    add(mesh, "skel:jointIndices", Types.IntArray, "vertex", [0] * 8)
    add(mesh, "skel:jointWeights", Types.FloatArray, "vertex", [1] * 8)
    if is_instance:
        root.GetPrim().SetSpecifier(Sdf.SpecifierClass)
        stage.DefinePrim("/copy").GetReferences().AddInternalReference("/man")
        stage.GetPrimAtPath("/copy").SetInstanceable(True)
    for flags, place in ((), 20), (("--time", 2.5), 25), (("--time", 99), 40), (("--frames", "3-3"), 30):
        path = run(*flags, output="out.#.stl" if "--frames" in flags else "out.3.stl").with_name("out.3.stl")
        assert osier.Mesh.read(path).vertices.mean(0) == pytest.approx([place, 0, 0], abs=1e-3)


@pytest.mark.parametrize("indices", [[0, 1], [0, -1], [0, 0, 0]])
def test_an_instancer_that_is_unsound_is_left_out(cube, stage, run, indices):
    crowd = UsdGeom.PointInstancer.Define(stage, "/crowd")
    crowd.CreatePrototypesRel().AddTarget(define(stage, "/crowd/cube").GetPath())
    crowd.CreateProtoIndicesAttr(indices)
    crowd.CreatePositionsAttr([(9, 0, 0), (0, 9, 0)])
    assert len(osier.Mesh.read(run(output="out.obj")).vertices) == 98
    assert "/crowd: its instances are left out" in run.said


def paint(stage, mesh, image):
    """Red, but for two faces that have the image."""
    add(mesh, "st", Types.TexCoord2fArray, "vertex", CUBE[:, :2].copy())
    subset = UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).CreateMaterialBindSubset("top", [0, 1])
    for name, user in ("red", mesh), ("picture", subset):
        material, shader = (
            UsdShade.Material.Define(stage, f"/{name}"),
            UsdShade.Shader.Define(stage, f"/{name}/surface"),
        )
        shader.CreateIdAttr("UsdPreviewSurface")
        material.CreateSurfaceOutput().ConnectToSource(shader.ConnectableAPI(), "surface")
        shader.CreateInput("diffuseColor", Types.Color3f).Set((0.5, 0, 0))
        UsdShade.MaterialBindingAPI.Apply(user.GetPrim()).Bind(material)
    texture = UsdShade.Shader.Define(stage, "/picture/image")
    texture.CreateIdAttr("UsdUVTexture")
    texture.CreateInput("file", Types.Asset).Set(image)
    shader.GetInput("diffuseColor").ConnectToSource(texture.ConnectableAPI(), "rgb")


@pytest.mark.parametrize("name", ["./a.png", ".\\a.png"])
def test_materials_reach_every_output(cube, stage, run, tmp_path, name):
    (tmp_path / "asset/a.png").write_bytes(PNG)
    paint(stage, cube, name)
    run(output="out.usda")
    assert run.stage.GetAttributeAtPath("/picture/image.inputs:file").Get().path == "./asset/a.png"
    run(output="out.usdz")
    for source, output in ("out.usdz", "again.usdz"), ("again.usdz", "again.glb"):
        assert main([str(tmp_path / source), "-o", str(tmp_path / output), "--level", "0"]) == 0
    with zipfile.ZipFile(tmp_path / "again.usdz") as package:
        assert [package.read(name) for name in package.namelist()[1:]] == [PNG]
    for data in run(output="out.glb").read_bytes(), (tmp_path / "again.glb").read_bytes():
        scene = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
        assert PNG in data
        assert [material["name"] for material in scene["materials"]] == ["red", "picture"]
        assert scene["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([0.5, 0, 0, 1])
        assert [scene["accessors"][part["indices"]]["count"] for part in scene["meshes"][0]["primitives"]] == [384, 192]


def test_files_outside_the_folder_are_embedded_only_when_allowed(cube, stage, run, tmp_path):
    (tmp_path / "secret.png").write_bytes(PNG)
    paint(stage, cube, "../secret.png")
    other = Usd.Stage.CreateNew(str(tmp_path / "secret.usda"))
    define(other, "/secret")
    other.Save()
    stage.GetRootLayer().subLayerPaths.append("../secret.usda")
    for flags in (), ("--asset-root", tmp_path):
        assert (PNG in run(*flags, output="out.glb").read_bytes()) == bool(flags)
        run(*flags, output="out.usdz")
        assert bool(run.stage.GetPrimAtPath("/secret")) == bool(flags)
        with zipfile.ZipFile(tmp_path / "out.usdz") as package:
            assert len(package.namelist()) == 1 + bool(flags)
        assert run.said.count("outside the asset's folder") == (0 if flags else 2)


def test_a_fault_names_its_place_and_writes_nothing(cube, run, tmp_path):
    assert "would replace a layer" in (run(output="asset/in.usda", status=1) and run.said)
    cube.CreateSubdivisionSchemeAttr("loop")
    for output in "out.usda", "out.obj":
        assert not run(output=output, status=1).exists()
        assert "in.usda: /cube: " in run.said
    (tmp_path / "bad.usda").write_text("#usda 1.0\ndef {")
    assert main([str(tmp_path / "bad.usda"), "-o", str(tmp_path / "out.usda")]) == 1
