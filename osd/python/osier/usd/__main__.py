"""python -m osier.usd IN -o OUT --level N"""

import argparse
import re
import sys
import warnings
from pathlib import Path
from typing import get_args

from .._library import FileError, InputError, OsierError, call, context, encoded
from ..mesh import Scheme
from .options import Options

_ENDINGS = ".usd", ".usda", ".usdc", ".usdz", ".obj", ".ply", ".glb", ".gltf", ".stl"
_FRAME_NUMBER = re.compile(r"#+|%(\d{0,2})d")


def _frames(text: str) -> range:
    found = re.fullmatch(r"(\d+)-(\d+)", text)
    if not found or not 0 <= int(found[2]) - int(found[1]) < 100000:
        raise argparse.ArgumentTypeError("it takes a range such as 1-48, of up to 100000 frames")
    return range(int(found[1]), int(found[2]) + 1)


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    about = "Refine a USD stage's meshes, each by its own scheme and rules. USD keeps the rest of the stage."
    parser = argparse.ArgumentParser("python -m osier.usd", description=about)
    add = parser.add_argument
    add("input", type=Path, metavar="IN")
    add("-o", "--output", type=Path, metavar="OUT", required=True, help=", ".join(_ENDINGS))
    add("--level", type=int, default=2, choices=range(16), metavar="N", help="0 to 15 (default 2)")
    add("--scheme", choices=get_args(Scheme), help='for every mesh, and so also for those whose own is "none"')
    add("--limit", action="store_true", help="put the vertices on the limit surface")
    add("--normals", action="store_true", help="add the limit surface's normals")
    when = parser.add_mutually_exclusive_group().add_argument
    when("--time", type=float, metavar="T", help="for a format that has no time (default: the stage's start)")
    when("--frames", type=_frames, metavar="A-B", help="for such a format, a file each; #### in OUT is the number")
    add("--asset-root", type=Path, metavar="DIR", help="the stage may also use layers and images from this folder")
    add("--threads", type=int, default=0, choices=range(1025), metavar="N", help="default: one for each processor")
    given = parser.parse_args(arguments)
    given.keeps_stage = given.output.suffix.lower().startswith(".usd")
    if given.output.suffix.lower() not in _ENDINGS:
        parser.error(f"OUT must end in one of {', '.join(_ENDINGS)}")
    if given.keeps_stage and (given.time is not None or given.frames):
        parser.error("USD keeps every time sample, so it takes neither --time nor --frames")
    if given.frames and not _FRAME_NUMBER.search(given.output.name):
        parser.error("with --frames, OUT needs a number in its name, as in walk.####.obj")
    return given


def _numbered(path: Path, frame: int) -> Path:
    def number(found: re.Match[str]) -> str:
        return str(frame).zfill(len(found[0]) if found[1] is None else int(found[1] or 0))

    return path.with_name(_FRAME_NUMBER.sub(number, path.name, count=1))


def _say(text: object) -> None:
    """Names come from the user's file, and must not steer the terminal."""
    print("".join(c if c.isprintable() else "?" for c in " ".join(str(text).split())), file=sys.stderr)


def _run(given: argparse.Namespace) -> None:
    from pxr import Usd

    from .join import Snapshot
    from .stage import Asset

    outputs = (
        {frame: _numbered(given.output, frame) for frame in given.frames}
        if given.frames
        else {given.time: given.output}
    )
    call("osd_file_check", context(), encoded(next(iter(outputs.values()))))
    asset, options = (
        Asset(given.input, given.asset_root),
        Options(given.level, given.scheme, given.limit, given.normals, given.threads),
    )
    for path in outputs.values():
        if path.exists() and any(map(path.samefile, asset.files)):
            raise FileError(f"{path}: the output would replace a layer of the stage; choose another name")
    if given.keeps_stage:
        if not asset.has_meshes():
            raise InputError(f"{given.input}: the stage has no mesh")
        count = asset.refine(options)
        asset.write(given.output)
        _say(f"{given.output}: meshes refined to level {given.level}: {count}")
        return
    earliest = Usd.TimeCode.EarliestTime().GetValue()
    start = asset.stage.GetStartTimeCode() if asset.stage.HasAuthoredTimeCodeRange() else earliest
    times = [start if time is None else time for time in outputs]
    asset.pose(times[0], times[-1])
    for time, path in zip(times, outputs.values(), strict=True):
        mesh = Snapshot(asset, options, Usd.TimeCode(time)).write(path, bool(given.frames))
        _say(f"{path}: {len(mesh.vertices)} vertices, {len(mesh.face_sizes)} faces (level {given.level})")


def main(arguments: list[str] | None = None) -> int:
    """Gives the exit status: 0 done, 1 bad input or failure. Bad usage exits with 2."""
    given, said = _parse(arguments), set[str]()
    try:
        from pxr import Tf
    except ImportError:
        _say("osier.usd: it needs USD: pip install usd-core")
        return 1

    def show(message: Warning | str, *_: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            _say(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            _run(given)
        except Tf.ErrorException as error:
            _say(f"osier.usd: {given.input}: {'; '.join(fault.commentary for fault in error.args)}")
        except (OsierError, OSError, MemoryError) as error:
            _say(f"osier.usd: {str(error) or 'out of memory'}")
        else:
            return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
