"""The look of a GLB that is written from another format: its colours, materials, images and triangles."""

import os

import numpy as np
import pytest
from gltf_files import Glb
from PIL import Image

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
FACE = "f 1/1 2/2 3/3 4/4\n"


@pytest.fixture
def convert(osier, tmp_path):
    """Writes an asset with this material library in its own folder, and gives the GLB and the warnings."""
    (tmp_path / "asset/maps").mkdir(parents=True)
    for name in "asset/maps/a b.png", "asset/maps/n.jpg", "asset/maps/c.tga", "secret.png":
        Image.new("RGB", (3, 1), (len(name), 0, 0)).save(tmp_path / name)

    def run(library, *flags):
        (tmp_path / "asset/maps/in.mtl").write_text(library)
        (tmp_path / "asset/in.obj").write_text(f"mtllib maps/in.mtl\n{SQUARE}{FACE}usemtl paint\n{FACE}")
        said = osier("subdivide", "asset/in.obj", "--level", 0, "-o", "out.glb", *flags).stderr
        return Glb(tmp_path / "out.glb"), said

    return run


def test_colours_are_linear(osier, tmp_path):
    (tmp_path / "in.obj").write_text("v 0 0 0 0.5 0.02 1\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nf 1 2 3\n")
    osier("subdivide", "in.obj", "--level", 0, "-o", "out.glb")
    assert Glb(tmp_path / "out.glb").corners("COLOR_0")[0, 0] == pytest.approx([0.214041, 0.02 / 12.92, 1], 1e-5)


def test_materials_take_their_settings_and_faces_with_none_are_not_metal(convert):
    glb, said = convert("newmtl other\nKd 0 0 0\nnewmtl paint\nKd 1 0,5 0\nd 0.25\nNs 250\nKe 1\n")
    paint, plain = (glb["materials"][part["material"]] for part in glb["meshes"][0]["primitives"])
    assert paint["pbrMetallicRoughness"].pop("baseColorFactor") == pytest.approx([1, 0.214041, 0, 0.25], 1e-5)
    assert paint["pbrMetallicRoughness"] == {"metallicFactor": 0, "roughnessFactor": 0.5}
    assert (paint["alphaMode"], paint["emissiveFactor"]) == ("BLEND", [1, 1, 1])
    assert plain["pbrMetallicRoughness"]["metallicFactor"] == 0
    assert "left out" not in said


def test_images_are_embedded_once_and_unchanged(convert, tmp_path):
    glb, said = convert("newmtl paint\nKd 0 0 0\nmap_Kd -s 2 4 1 a b.png\nmap_Ke a b.png\nnorm C:\\Users\\me\\n.jpg\n")
    shading = glb["materials"][0]["pbrMetallicRoughness"]
    assert glb.image(shading["baseColorTexture"]) == (tmp_path / "asset/maps/a b.png").read_bytes()
    assert glb.image(glb["materials"][0]["normalTexture"]) == (tmp_path / "asset/maps/n.jpg").read_bytes()
    assert [image["mimeType"] for image in glb["images"]] == ["image/png", "image/jpeg"]
    assert shading["baseColorTexture"]["extensions"]["KHR_texture_transform"] == {"scale": [2, 4], "offset": [0, -3]}
    assert shading["baseColorFactor"] == [1, 1, 1, 1]
    assert "left out" not in said


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("map_Kd ../../secret.png", "outside the asset's folder"),
        ("map_Kd {}/secret.png", "outside the asset's folder"),
        ("map_Kd link.png", "outside the asset's folder"),
        ("map_Kd https://example.invalid/a.png", "never uses the network"),
        ("map_Kd \\\\example.invalid\\share\\a.png", "never uses the network"),
        ("map_Kd pipe.png", "a pipe"),
        ("map_Kd none.png", "not found"),
        ("map_Kd c.tga", "not PNG or JPEG"),
        ("map_Ks a b.png", "map_Ks of the material 'paint'"),
    ],
)
def test_an_image_that_is_not_embedded_is_named(convert, tmp_path, line, cause):
    (tmp_path / "asset/maps/link.png").symlink_to(tmp_path / "secret.png")
    os.mkfifo(tmp_path / "asset/maps/pipe.png")
    glb, said = convert(f"newmtl paint\n{line.format(tmp_path)}\n")
    assert "images" not in glb
    assert cause in said
    assert "left out" in said


def test_values_that_have_no_place_are_named_unless_they_are_plain(convert):
    assert "left out" not in convert("newmtl paint\nKa 1 1 1\nKs 0.5 0.5 0.5\nNi 1.45\nillum 2\n")[1]
    assert "are left out: Ks, Ni, Pc\n" in convert("newmtl paint\nKa 0 0 0\nks 0 1 0\nNi 2.4\nPc 1\n")[1]


def test_the_user_may_allow_another_folder(convert, tmp_path):
    glb, _ = convert("newmtl paint\nmap_Kd ../../secret.png\n", "--asset-root", ".")
    assert glb.view(glb["images"][0]) == (tmp_path / "secret.png").read_bytes()


def outlines():
    angles, radii = np.linspace(0, 2 * np.pi, 40, endpoint=False), np.random.default_rng(1).uniform(0.1, 1, 40)
    turns = np.linspace(1, 30, 200)
    coil = np.c_[np.cos(turns), np.sin(turns)]
    yield [[0, 0], [2, 1], [4, 0], [2, 3]]
    yield [[0, 0], [1, 0], [2, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2], [0, 1]]
    yield [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]]  # bridged to a hole
    yield np.c_[np.cos(angles), np.sin(angles)] * radii[:, None]
    yield np.r_[coil * (turns[:, None] + 2), (coil * turns[:, None])[::-1]]


@pytest.mark.parametrize("outline", list(outlines()), ids=["dart", "u", "ring", "star", "spiral"])
def test_a_concave_polygon_s_triangles_cover_it_once(osier, tmp_path, outline):
    points, size = np.c_[np.zeros(len(outline)), outline], len(outline)
    faces = [" ".join(str((first + i) % size + 1) for i in range(size)) for first in range(min(size, 11))]
    (tmp_path / "in.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f " + "\nf ".join(faces))
    osier("subdivide", "in.obj", "--level", 0, "-o", "out.glb")
    a, b, c = Glb(tmp_path / "out.glb").corners("POSITION").transpose(1, 0, 2)
    areas, whole = np.cross(b - a, c - a)[:, 0], np.cross(points, np.roll(points, -1, 0))[:, 0].sum()
    assert len(areas) == len(faces) * (size - 2)
    assert np.abs(areas).sum() == pytest.approx(len(faces) * whole, 1e-5)
