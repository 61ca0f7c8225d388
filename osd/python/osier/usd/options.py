"""What `python -m osier.usd` is asked to do to each mesh."""

from dataclasses import dataclass

from ..mesh import Mesh, Scheme
from ..refiner import Refiner
from .cage import Prim, warn


@dataclass(frozen=True)
class Options:
    level: int = 2
    scheme: Scheme | None = None  # in place of each mesh's own
    limit: bool = False
    normals: bool = False
    threads: int = 0

    def refines(self, prim: Prim) -> bool:
        """In USD, a scheme of "none" marks polygons that are the final shape."""
        if self.scheme is not None or prim.GetAttribute("subdivisionScheme").Get() != "none":
            return True
        warn(prim, 'it is not refined, since its subdivisionScheme is "none"; --scheme would refine it')
        return False

    def refiner(self, prim: Prim, mesh: Mesh) -> Refiner:
        scheme = self.scheme or mesh.scheme
        if self.level and scheme != "bilinear" and prim.GetAttribute("subdivisionScheme").Get() == "none":
            copies = mesh.survey().coincident_vertices  # such polygons were often saved for drawing, as glTF's are
            if copies:
                way = "write a .glb at --level 0, which `osier subdivide` then welds"
                warn(prim, f"it has {copies} coincident vertices, and is not smoothed across them; {way}")
        return Refiner(mesh, level=self.level, limit=self.limit, threads=self.threads, scheme=scheme)
