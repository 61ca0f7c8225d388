"""USD, which needs the package usd-core. `python -m osier.usd` refines a whole stage."""

from .mesh import from_usd

__all__ = ["from_usd"]
