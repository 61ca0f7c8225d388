"""The bundled package, under the name that the type check knows."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import osier
else:
    from . import osier

__all__ = ["osier"]
