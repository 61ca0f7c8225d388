"""Normals and curvatures from derivatives, in operations that NumPy, PyTorch and CuPy share."""

from typing import NamedTuple

from ._arrays import Array, is_tensor, module

# Tangents of unit size span no plane if their cross product's square is below this, which is little more than rounding.
_LEAST_SQUARE = 1e-13


class Curvatures(NamedTuple):
    """They are positive where the surface bends away from its normal, as on a sphere."""

    mean: Array
    gaussian: Array
    largest: Array  # of the two principal curvatures
    smallest: Array


def _dot(a: Array, b: Array) -> Array:
    return (a * b).sum(-1)


def unit_normals(du: Array, dv: Array) -> Array:
    """Where the tangents span no plane, the normal is along z, and has no gradient."""
    xp = module(du)
    # The tangents are first brought to about unit size, so that no product leaves a float's range. The normal does not
    # depend on the factor, which therefore needs no gradient.
    size = (abs(du.detach()) + abs(dv.detach()) if is_tensor(du) else abs(du) + abs(dv)).sum(-1)[..., None]
    size = size + (size == 0)
    normals = xp.cross(du / size, dv / size, -1)
    square = _dot(normals, normals)[..., None]
    is_flat = square < _LEAST_SQUARE
    up = xp.zeros_like(normals)
    up[..., 2] = 1
    return xp.where(is_flat, up, normals / xp.sqrt(square + is_flat))


def curvatures(du: Array, dv: Array, duu: Array, duv: Array, dvv: Array) -> Curvatures:
    """From the second fundamental form, taken to orthonormal axes. There it is the matrix [[p, q], [q, r]], whose
    eigenvalues are the principal curvatures. The axes are du / a and (dv - t du) / b."""
    xp, normals = module(du), unit_normals(du, dv)
    uu, uv, vv = -_dot(duu, normals), -_dot(duv, normals), -_dot(dvv, normals)
    a_squared = _dot(du, du)
    t = _dot(du, dv) / a_squared
    across = dv - t[..., None] * du
    b_squared = _dot(across, across)
    p, r = uu / a_squared, (vv - 2 * t * uv + t * t * uu) / b_squared
    q = (uv - t * uu) / (xp.sqrt(a_squared) * xp.sqrt(b_squared))
    mean, square = (p + r) / 2, ((p - r) / 2) ** 2 + q * q
    # Where the two are equal, the root has no derivative. This gives both the mean's, which is a subgradient.
    gap = xp.sqrt(square + (square == 0)) * (square != 0)
    return Curvatures(mean, p * r - q * q, mean + gap, mean - gap)
