"""osier compress and decompress, beside Pillow."""

import io
import json
import struct
import zlib

import numpy as np
import osier as library
import pytest
from PIL import Image


def saved(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def pixels_of(source):
    return np.asarray(Image.open(source).convert("RGBA")).astype(int)


def psnr(a, b):
    return 10 * np.log10(255**2 / np.mean((a - b) ** 2))


Y, X = np.mgrid[:37, :50]
WAVES = Image.fromarray(
    (127 + 120 * np.sin(np.stack([X / 9, Y / 7, (X + Y) / 13, (X - Y) / 5], axis=2))).astype(np.uint8)
)
RGB = WAVES.convert("RGB")
FILES = {
    "alpha.png": saved(WAVES, "PNG"),
    "palette.PNG": saved(RGB.quantize(12), "PNG", transparency=3, bits=4),
    "grey alpha.png": saved(WAVES.convert("LA"), "PNG"),
    "bits.png": saved(RGB.convert("1"), "PNG"),
    "plain.tga": saved(RGB, "TGA"),
    "runs.tga": saved(RGB.quantize(9).convert("RGBA"), "TGA", compression="tga_rle", orientation=1),
    "palette.tga": saved(RGB.quantize(9), "TGA"),
    "comment.ppm": saved(RGB, "PPM").replace(b"\n", b"\n# 7 by 7\n", 1),
    "grey.pgm": saved(RGB.convert("L"), "PPM"),
    "plain.jpg": saved(RGB, "JPEG", subsampling=0),
    "progressive.png": saved(RGB, "JPEG", progressive=True, subsampling=0),
}


@pytest.fixture
def waves(tmp_path):
    WAVES.save(tmp_path / "in.png")
    return np.asarray(WAVES).astype(int)


@pytest.mark.parametrize("name", FILES)
def test_images_read_as_in_pillow_and_truncated_ones_do_not(osier, tmp_path, name):
    path, data = tmp_path / name, FILES[name]
    path.write_bytes(data)
    assert np.abs(library.read_image(path) - pixels_of(path)).max() == 0
    for size in 0, 9, 40, len(data) // 2, len(data) - 28:
        path.write_bytes(data[:size])
        message = osier("compress", name, "-o", "out.dds", "--format", "bc1", status=1).stderr
        assert name in message
        assert "truncated" in message or size < 50
    assert not (tmp_path / "out.dds").exists()


def claiming(side):
    header = b"IHDR" + struct.pack(">II", side, side) + FILES["alpha.png"][24:29]
    return FILES["alpha.png"][:12] + header + struct.pack(">I", zlib.crc32(header)) + FILES["alpha.png"][33:]


def with_too_many_codes(jpeg):
    counts = jpeg.index(b"\xff\xc4") + 5  # of the first Huffman table, which has room for 256 codes in all
    return jpeg[:counts] + b"\xff" * 16 + jpeg[counts + 16 :]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (claiming(2**31 - 1), "past the limit of 16384"),
        (claiming(16000), "too short for 16000 by 16000"),
        (b"P6 99999999999 9 255 ", "past the limit"),
        (b"P3 1 1 255 0 0 0", "only binary PPM"),
        (FILES["plain.tga"][:12] + b"\0\x40\0\x40" + FILES["plain.tga"][16:], "truncated"),
        (FILES["alpha.png"][:60] + b"?" + FILES["alpha.png"][61:], "damaged"),
        (saved(RGB, "GIF"), "not a PNG, JPEG, TGA or PPM"),
        (with_too_many_codes(saved(RGB, "JPEG")), "Huffman table"),
    ],
    ids=range(8),
)
def test_a_bad_image_gets_its_cause(osier, tmp_path, data, message):
    (tmp_path / "in").write_bytes(data)
    assert message in osier("compress", "in", "-o", "out.dds", "--format", "bc1", status=1).stderr


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize(
    ("name", "channels"), [("bc1", 3), ("bc1a", 0), ("bc1n", 3), ("bc2", 3), ("bc3", 3), ("bc4", 1), ("bc5", 2)]
)
def test_pillow_decodes_what_we_do(osier, tmp_path, waves, name, channels, backend):
    said = json.loads(
        osier("compress", "in.png", "-o", "out.dds", "--format", name, "--json", "--backend", backend).stdout
    )
    osier("decompress", "out.dds", "-o", "out.png", "--backend", backend)
    decoded = pixels_of(tmp_path / "out.dds")
    assert np.array_equal(decoded, pixels_of(tmp_path / "out.png"))
    assert (said["levels"], library.Texture.read(tmp_path / "out.dds").format) == (6, name)
    if channels:
        assert said["psnr"] == pytest.approx(psnr(decoded[..., :channels], waves[..., :channels]), abs=1e-3)


@pytest.mark.parametrize("name", ["bc3n", "ctx1"])
def test_normals_come_back_whole(osier, tmp_path, name):
    slopes = 0.6 * np.sin(np.stack([X / 9, Y / 7], axis=2))
    normals = (127.5 * np.dstack([slopes, np.sqrt(1 - (slopes**2).sum(axis=2))]) + 128).astype(np.uint8)
    library.write_image(tmp_path / "in.png", normals)
    osier("compress", "in.png", "-o", "out.dds", "--format", name, "--no-mips")
    osier("decompress", "out.dds", "-o", "out.png")
    decoded = pixels_of(tmp_path / "out.png")
    assert psnr(decoded[..., :3], normals) > 33
    if name == "bc3n":
        assert np.array_equal(pixels_of(tmp_path / "out.dds")[..., [3, 1]], decoded[..., :2])


def test_dds_files_of_other_tools_and_bad_ones(osier, tmp_path, waves):
    texture = library.compress(waves.astype(np.uint8), "bc3")
    texture.write(tmp_path / "good.dds")
    data = (tmp_path / "good.dds").read_bytes()
    assert len(data) == 128 + sum(len(texture.blocks(i)) for i in range(6))

    def patched(at, value, extra=b""):
        return data[:at] + value + data[at + len(value) : 128] + extra + data[128:]

    (tmp_path / "new.dds").write_bytes(patched(84, b"DX10", struct.pack("<5I", 78, 3, 0, 1, 0)))
    osier("decompress", "new.dds", "-o", "small.png", "--mip", 2)
    assert np.array_equal(pixels_of(tmp_path / "small.png"), texture.decode(2))
    for bad, message in [
        (data[:100], "truncated"),
        (data[:-1], "truncated"),
        (patched(12, struct.pack("<II", 16000, 16000)), "truncated"),
        (patched(12, b"\xff" * 8), "past the limit"),
        (patched(84, b"DX10", struct.pack("<5I", 98, 3, 0, 1, 0)), "DXGI format 98"),
        (patched(112, struct.pack("<I", 0xFE00)), "cube map"),
        (FILES["alpha.png"], "not a DDS file"),
    ]:
        (tmp_path / "bad.dds").write_bytes(bad)
        assert message in osier("decompress", "bad.dds", "-o", "out.png", status=1).stderr
    assert not (tmp_path / "out.png").exists()


def test_heights_keep_their_range(tmp_path):
    heights = np.sin(X / 5) * 3e-4 - 1e-4
    library.write_heights(tmp_path / "d.png", heights)
    assert library.read_heights(tmp_path / "d.png") == pytest.approx(heights, abs=6e-9)
    levels = np.asarray(Image.open(tmp_path / "d.png"))
    assert (levels.min(), levels.max()) == (0, 65535)
    RGB.save(tmp_path / "other.png")
    assert library.read_heights(tmp_path / "other.png", (0, 255)) == pytest.approx(np.asarray(RGB)[..., 0], abs=1e-4)
    with pytest.raises(library.InputError, match="records no range"):
        library.read_heights(tmp_path / "other.png")


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize(
    ("names", "name", "quality", "channels", "floor"),
    [
        ("kodim*", "bc1", "normal", [0, 1, 2], 36.2),
        ("kodim*", "bc1", "best", [0, 1, 2], 36.287),
        ("normal_tiles*", "bc5", "best", [0, 1], 41.96),
        ("alpha_clouds*", "bc3", "best", [3], 38.47),
    ],
)
def test_quality_on_the_shared_images(osier, root, tmp_path, backend, names, name, quality, channels, floor):
    paths, found = sorted((root.parent / "shared/images").glob(names)), []
    if not paths:
        pytest.skip("no shared images")
    for path in paths:
        osier(
            "compress", path, "-o", "out.dds", "--format", name, "--quality", quality, "--no-mips", "--backend", backend
        )
        decoded = pixels_of(tmp_path / "out.dds")
        assert name == "bc3" or decoded[..., 3].min() == 255
        found.append(psnr(decoded[..., channels], pixels_of(path)[..., channels]))
    assert np.mean(found) >= floor


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize("size", [(256, 256), (150, 203)])
def test_thin_cutouts_keep_their_coverage_and_their_place(osier, tmp_path, backend, size):
    y, x = np.mgrid[: size[0], : size[1]]
    blades = ((x + y // 3) % 8 == 0) & (y > size[0] // 2)
    library.write_image(tmp_path / "in.png", np.dstack([x, y, x, 255 * blades]).astype(np.uint8))
    osier("compress", "in.png", "-o", "out.dds", "--format", "bc1a", "--backend", backend)
    for level in range(5):
        opaque = library.Texture.read(tmp_path / "out.dds").decode(level)[..., 3] == 255
        assert opaque.sum() == pytest.approx(blades.mean() * opaque.size, abs=0.5)
        assert not opaque[: len(opaque) // 2 - 1].any()


@pytest.mark.parametrize("name", ["plain.tga", "runs.tga", "palette.tga"])
def test_a_tga_file_may_run_from_right_to_left(tmp_path, name):
    data = FILES[name]
    (tmp_path / name).write_bytes(data[:17] + bytes([data[17] | 16]) + data[18:])
    assert np.array_equal(library.read_image(tmp_path / name), pixels_of(io.BytesIO(data))[:, ::-1])


@pytest.mark.parametrize(("name", "dxgi"), [("bc1", 72), ("bc1a", 72), ("bc2", 75), ("bc3", 78)])
def test_srgb_changes_only_the_header(osier, tmp_path, waves, name, dxgi):
    said = osier("compress", "in.png", "-o", "plain.dds", "--format", name).stderr
    assert "50 by 37, is not a multiple of 4" in said
    osier("compress", "in.png", "-o", "marked.dds", "--format", name, "--srgb")
    plain, marked = ((tmp_path / f"{stem}.dds").read_bytes() for stem in ("plain", "marked"))
    assert struct.unpack_from("<4s40x5I", marked, 84) == (b"DX10", dxgi, 3, 0, 1, 0)
    assert marked[148:] == plain[128:]
    texture = library.Texture.read(tmp_path / "marked.dds")
    assert (texture.format, texture.srgb, library.Texture.read(tmp_path / "plain.dds").srgb) == (name, True, False)


def test_bc5_says_that_red_comes_first_and_is_never_srgb(osier, tmp_path, waves):
    osier("compress", "in.png", "-o", "out.dds", "--format", "bc5")
    assert (tmp_path / "out.dds").read_bytes()[84:92] == b"ATI2A2XY"
    assert "sRGB" in osier("compress", "in.png", "-o", "out.dds", "--format", "bc5", "--srgb", status=1).stderr
