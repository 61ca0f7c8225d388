"""What tables and samplers share: each is a linear map of the cage's data, to which edits may add a constant."""

import os
import weakref
from typing import Any

from . import _arrays as arrays
from ._arrays import Array
from ._library import Handle, InputError
from ._places import Runners
from ._structs import TablesDesc
from .mesh import Mesh

# What becomes of value edits. With their values as 0 the map is linear, and is its own derivative.
APPLY_EDITS, SKIP_EDITS, ZERO_EDITS = "apply", "skip", "zero"

_maps: "weakref.WeakValueDictionary[str, Map]" = weakref.WeakValueDictionary()


class Map:
    """It is cheap to make, and builds what it needs on first use. A PyTorch operator names it by its `key`."""

    def __init__(self, context: Handle, cage: Handle, mesh: Mesh, desc: TablesDesc) -> None:
        self.context, self.cage, self.mesh, self.desc = context, cage, mesh, desc
        has_channel = bool(desc.channel.face_values)
        self.cage_count: int = desc.channel.value_count if has_channel else len(mesh.vertices)
        self.edit_value_count = len(mesh.edits.values) if mesh.edits and not has_channel else 0
        self.runners = Runners()
        # Random, so that a graph that another process saved cannot name one of ours.
        self.key = os.urandom(8).hex()
        _maps[self.key] = self

    def zero_edits(self, like: Array, copies: int = 1) -> Array:
        """The values to give a frame in place of the mesh's."""
        zeros = arrays.kind_of(like).empty(like, (copies * self.edit_value_count,))
        zeros[...] = 0
        return zeros


def find(key: str) -> Any:
    if (found := _maps.get(key)) is None:
        raise InputError("the refiner or the surface that this graph was traced with no longer exists")
    return found
