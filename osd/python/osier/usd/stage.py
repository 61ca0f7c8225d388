"""Opening a stage within its folder, and writing one whole."""

import ctypes
import io
import os
import tempfile
import warnings
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

from pxr import Ar, Gf, Sdf, Usd, UsdGeom, UsdSkel, UsdUtils

from .._library import FileError, InputError, LeftOutWarning, OsierError, call, context, encoded
from .options import Options
from .rewrite import Rewriter, has_faces

_OUTSIDE = "it is outside the asset's folder; --asset-root can name a folder that holds it"


def _file_of(path: str) -> Path:
    """For a path into a package, such as a.usdz[b.png], that is the package."""
    return Path(Ar.SplitPackageRelativePathOuter(path)[0])


def _way_to(name: str, folder: Path) -> str:
    """An absolute path, as one that starts from the folder."""
    file = _file_of(name)
    if not file.is_absolute() or file.drive != folder.drive:
        return name
    relative = Path(os.path.relpath(file.parent.resolve() / file.name, folder)).as_posix()
    return ("" if relative.startswith("../") else "./") + relative + name[len(os.fspath(file)) :]


class Asset:
    """A stage composed into one layer, which may be edited. The paths of textures in it are absolute."""

    def __init__(self, path: Path, asset_root: Path | None) -> None:
        self.path, self.asset_root = path, asset_root
        if not path.is_file():
            raise FileError(f"{path}: cannot open: it is not a file")
        source = Usd.Stage.Open(os.fspath(path.absolute()))
        while outside := self._layers_outside(source):
            for layer in outside:
                self.warn(f"the layer {layer} is left out: {_OUTSIDE}")
            source.MuteAndUnmuteLayers(outside, [])
        for fault in dict.fromkeys(str(error) for error in source.GetCompositionErrors()):
            self.warn(f"what could not be composed is left out: {fault}")
        if any(prim.HasVariantSets() for prim in source.Traverse(Usd.TraverseInstanceProxies())):
            self.warn("the variants that are not selected are left out")
        self.stage = Usd.Stage.Open(source.Flatten(addSourceFileComment=False))
        if outside := self._layers_outside(source):  # value clips open only when they are read
            raise InputError(f"{path}: it needs {outside[0]}, but {_OUTSIDE}")
        UsdUtils.ModifyAssetPaths(self.stage.GetRootLayer(), self._with_slashes)
        self.files = {_file_of(layer.realPath).resolve() for layer in source.GetUsedLayers() if layer.realPath}

    def warn(self, message: str) -> None:
        warnings.warn(f"{self.path}: {message}", LeftOutWarning, stacklevel=2)

    def _with_slashes(self, name: str) -> str:
        """Exporters on Windows write backslashes, which USD follows only there."""
        file = self.path.absolute().parent / name.replace("\\", "/")
        return os.fspath(file) if "\\" in name and not name.startswith("\\") and self.holds(str(file)) else name

    def holds(self, path: str) -> bool:
        """Whether a file may go into an output, once `..` and symbolic links are followed."""
        file = _file_of(path)
        folders = [folder.resolve() for folder in (self.path.parent, self.asset_root) if folder is not None]
        if not (file.is_absolute() and file.is_file() and any(map(file.resolve().is_relative_to, folders))):
            return False
        return not Ar.IsPackageRelativePath(path) or bool(Ar.GetResolver().Resolve(path))

    def _layers_outside(self, stage: Any) -> list[str]:
        layers = [layer for layer in stage.GetUsedLayers() if layer.realPath]
        own = self.path.resolve()
        return [x.identifier for x in layers if _file_of(x.realPath).resolve() != own and not self.holds(x.realPath)]

    def may_embed(self, path: str) -> bool:
        """A name with <UDIM> stands for all of its tiles."""
        name = Path(path)
        tiles = (
            [str(tile) for tile in name.parent.glob(name.name.replace("<UDIM>", "[0-9]" * 4))]
            if "<UDIM>" in name.name and name.is_absolute()
            else [path]
        )
        if tiles and all(map(self.holds, tiles)):
            return True
        self.warn(
            f"{path} is left out: {_OUTSIDE if tiles and Ar.GetResolver().Resolve(tiles[0]) else 'it is not found'}"
        )
        return False

    def read(self, path: str) -> bytes:
        """Packages may be nested, as in a.usdz[b.usdz[c.png]]."""
        package, inner = Ar.SplitPackageRelativePathOuter(path)
        data = Path(package).read_bytes()
        while inner:
            name, inner = Ar.SplitPackageRelativePathOuter(inner)
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                data = archive.read(name)
        return data

    def has_meshes(self) -> bool:
        return any(prim.IsA(UsdGeom.Mesh) for prim in self.stage.TraverseAll())

    def pose(self, first: float, last: float) -> None:
        """Moves the points of each cage by its skeleton and blend shapes, between two times."""
        prims = list(self.stage.Traverse(Usd.TraverseInstanceProxies()))
        if not any(prim.IsA(UsdSkel.Root) for prim in prims):
            return
        rigged = {part for prim in prims if prim.HasAPI(UsdSkel.BindingAPI) for part in prim.GetPath().GetPrefixes()}
        # USD poses only at time samples, so the span must reach those on either side.
        brackets = [
            time
            for prim in prims
            for attribute in prim.GetAuthoredAttributes()
            for end in (first, last)
            for time in attribute.GetBracketingTimeSamples(end) or ()
        ]
        for path in sorted(rigged):  # parents first; an instance's points cannot be changed
            if (prim := self.stage.GetPrimAtPath(path)).IsInstance():
                prim.SetInstanceable(False)
        span = Gf.Interval(min(brackets, default=first), max(brackets, default=last))
        if not UsdSkel.BakeSkinning(self.stage.Traverse(), span):
            self.warn("poses that USD could not compute are left out")

    def refine(self, options: Options) -> int:
        """Refines every mesh, those of prototypes and hidden prims too, and gives their count."""
        count, shapes = 0, set[Any]()
        for prim in [prim for prim in self.stage.TraverseAll() if prim.IsA(UsdGeom.Mesh)]:
            times = [Usd.TimeCode.EarliestTime(), *prim.GetAttribute("faceVertexCounts").GetTimeSamples()]
            if not any(has_faces(prim, time) for time in times) or not options.refines(prim):
                continue
            try:
                Rewriter(prim, options, shapes).run()
            except OsierError as error:
                raise type(error)(f"{self.path}: {prim.GetPath()}: {error}") from None
            count += 1
        return count

    def _unpacked(self, name: str, folder: Path, copies: dict[str, str]) -> str:
        """The file to put in a package. For one that is in a package already, USD would take the whole of that."""
        if not name or not self.may_embed(name):
            return ""
        if Ar.IsPackageRelativePath(name) and name not in copies:
            copy = folder / f"{len(copies)}_{Path(Ar.SplitPackageRelativePathInner(name)[1]).name}"
            copy.write_bytes(self.read(name))
            copies[name] = os.fspath(copy)
        return copies.get(name, name)

    def write(self, path: Path) -> None:
        """A .usdz embeds its textures. Any other file gets paths that lead to them from its own folder."""
        layer = self.stage.GetRootLayer()
        with tempfile.TemporaryDirectory() as scratch:
            draft, root = Path(scratch, "draft" + path.suffix.lower()), os.fspath(Path(scratch, "root.usdc"))
            if draft.suffix == ".usdz":
                UsdUtils.ModifyAssetPaths(layer, partial(self._unpacked, folder=Path(scratch), copies={}))
                is_made = layer.Export(root) and UsdUtils.CreateNewUsdzPackage(Sdf.AssetPath(root), os.fspath(draft))
            else:
                UsdUtils.ModifyAssetPaths(layer, partial(_way_to, folder=path.absolute().parent.resolve()))
                is_made = layer.Export(os.fspath(draft))
            if not is_made:
                raise FileError(f"{path}: USD could not write it")
            data = draft.read_bytes()
        call("osd_file_write_bytes", context(), encoded(path), data, ctypes.c_size_t(len(data)))
