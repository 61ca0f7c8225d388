"""UsdPreviewSurface as a material library, from which the GLB writer takes its colours and images."""

from pathlib import Path
from typing import Any

import numpy as np
from pxr import UsdShade

from .cage import Time
from .mesh import to_srgb
from .stage import Asset

# Each input's statement for a value, and for a texture. The rest, and the others' textures, have no place.
_STATEMENTS = {
    "diffuseColor": ("Kd", "map_Kd"),
    "emissiveColor": ("Ke", "map_Ke"),
    "normal": ("", "norm"),
    "opacity": ("d", "map_d"),
    "roughness": ("Pr", ""),
    "metallic": ("Pm", ""),
}
_DEFAULTS = "Kd 0.4614 0.4614 0.4614\nPr 0.5\n"  # UsdPreviewSurface's grey of 0.18, in sRGB


class Library:
    """Copies of the images go to a scratch folder, since they may lie in a package."""

    def __init__(self, asset: Asset, time: Time, folder: Path) -> None:
        self.asset, self.time, self.folder = asset, time, folder
        self.images: dict[str, str] = {}

    def _value(self, shader: Any, name: str) -> Any:
        given = shader.GetInput(name)
        sources = given.GetValueProducingAttributes() if given else []
        return sources[0].Get(self.time) if sources else None

    def _image(self, texture: Any) -> str:
        """The copy's name, or "" if it is left out."""
        file = self._value(texture, "file") if texture.GetShaderId() == "UsdUVTexture" else None
        path = "" if file is None or "<UDIM>" in file.path else file.resolvedPath or file.path
        if path and path not in self.images:
            self.images[path] = (
                f"{len(self.images)}{Path(path.rstrip(']')).suffix}" if self.asset.may_embed(path) else ""
            )
            if self.images[path]:
                (self.folder / self.images[path]).write_bytes(self.asset.read(path))
        return self.images.get(path, "")

    def _is_transformed(self, texture: Any) -> bool:
        sources = texture.GetInput("st").GetConnectedSources()[0] if texture.GetInput("st") else []
        return any(UsdShade.Shader(source.source.GetPrim()).GetShaderId() == "UsdTransform2d" for source in sources)

    def _statements(self, path: str) -> str:
        shader = UsdShade.Material.Get(self.asset.stage, path).ComputeSurfaceSource()[0]
        if not shader or shader.GetShaderId() != "UsdPreviewSurface":
            self.asset.warn(f"the look of {path} is left out: it has no UsdPreviewSurface")
            return ""
        text, lost = _DEFAULTS, []
        for given in shader.GetInputs():
            name, sources = given.GetBaseName(), given.GetValueProducingAttributes()
            for_value, for_texture = _STATEMENTS.get(name, ("", ""))
            texture = (
                UsdShade.Shader(sources[0].GetPrim()) if sources and UsdShade.Output.IsOutput(sources[0]) else None
            )
            if texture is not None and for_texture and (image := self._image(texture)):
                text += f"{for_texture} {image}\n"
                lost += [f"the transform of {name}"] * self._is_transformed(texture)
            elif texture is None and for_value and (value := self._value(shader, name)) is not None:
                numbers = to_srgb(np.ravel(value)) if name.endswith("Color") else np.ravel(value)
                text += f"{for_value} {' '.join(f'{number:.9g}' for number in numbers)}\n"
            elif sources:
                text += "Kd 1 1 1\n" * (name == "diffuseColor")  # so that vertex colours show as they are
                lost.append(name)
        if lost:
            self.asset.warn(f"these inputs of {path} are left out: {', '.join(lost)}")
        return text

    def write(self, names: dict[str, str]) -> str:
        """`names` has the name for each material's path. Gives the library's own."""
        text = "".join(f"newmtl {name}\n{self._statements(path)}" for path, name in names.items())
        (self.folder / "materials.mtl").write_text(text, "utf-8")
        return "materials.mtl"
