"""Tables and samplers for PyTorch. The package loads this when it first meets a tensor.

A call takes the lightest of three ways that is right for it:

- a plain tensor whose derivatives nobody wants goes straight to the library;
- one with a gradient or a tangent goes through `Refine` or `Sample`;
- under torch.func, torch.compile and the like, their subclasses call the operators osier::refine and osier::sample.

Every derivative is made of the same two calls and of PyTorch's own operations, and so has derivatives itself.
"""

import contextlib
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _arrays as arrays
from ._geometry import unit_normals
from ._library import InputError
from ._maps import APPLY_EDITS, ZERO_EDITS, find
from ._sampler import STARTS

HAS_OPERATORS = hasattr(getattr(torch, "library", None), "register_vmap")  # from PyTorch 2.5 on
_PLAIN_TYPES = Tensor, torch.nn.Parameter
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _is_plain(*tensors: Tensor) -> bool:
    """Whether they have memory of their own, and nothing is recording or transforming operations."""
    if torch._C._is_tracing():
        raise RuntimeError("torch.jit.trace cannot record Osier's calls; use torch.compile or torch.export")
    if not HAS_OPERATORS:
        return True  # and what is not fails when it is asked for its memory
    if torch._C._are_functorch_transforms_active() or torch._C._len_torch_dispatch_stack():
        return False
    try:
        for tensor in tensors:
            if type(tensor) not in _PLAIN_TYPES or not tensor.data_ptr():
                return False
    except RuntimeError:  # a wrapper, such as a batch of gradients
        return False
    return True


def _is_tracked(tensor: Tensor) -> bool:
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    return forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None


def is_constant(tensor: Tensor) -> bool:
    """Whether the library may be given its memory, with nothing recorded."""
    return not (HAS_OPERATORS and torch.compiler.is_compiling()) and _is_plain(tensor) and not _is_tracked(tensor)


def _linear(edits: str) -> str:
    return ZERO_EDITS if edits == APPLY_EDITS else edits


# ---- Refining ----


def _refine(data: Tensor, key: str, edits: str, transposed: bool) -> Tensor:
    if not _is_plain(data):
        return RefineOperator.apply(data, key, edits, transposed)
    if _is_tracked(data):
        return _record_refine(data, key, edits, transposed)
    return _run_tables(data, key, edits, transposed)


def _run_tables(data: Tensor, key: str, edits: str, transposed: bool) -> Tensor:
    return find(key).run(data, edits, transposed)


class Refine(torch.autograd.Function):
    """The context holds the tables themselves, so that they last until the backward pass."""

    @staticmethod
    def forward(context: Any, data: Tensor, key: str, edits: str, transposed: bool) -> Tensor:
        tables = find(key)
        context.call = tables, _linear(edits), transposed
        return tables.run(data, edits, transposed)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        tables, edits, transposed = context.call
        return _refine(gradient, tables.key, edits, not transposed), None, None, None

    @staticmethod
    def jvp(context: Any, tangent: Tensor, *_: None) -> Tensor:
        tables, edits, transposed = context.call
        return _refine(tangent, tables.key, edits, transposed)


class RefineOperator(Refine):
    """In the form that torch.func needs, which costs several times as much to call."""

    @staticmethod
    def forward(data: Tensor, key: str, edits: str, transposed: bool) -> Tensor:  # type: ignore[override]
        with torch._C._AutoDispatchBelowAutograd():
            return torch.ops.osier.refine(data, key, edits, transposed)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        context.call = find(inputs[1]), _linear(inputs[2]), inputs[3]

    @staticmethod
    def vmap(info: Any, axes: tuple[int, ...], data: Tensor, *rest: Any) -> tuple[Tensor, int]:
        frames = data.movedim(axes[0], 0)
        return _refine(frames[..., None], *rest)[..., 0] if data.ndim == 2 else _refine(frames, *rest), 0

    @staticmethod
    def fake(data: Tensor, key: str, edits: str, transposed: bool) -> Tensor:
        return data.new_empty(arrays.with_count(data.shape, find(key).cage_count if transposed else find(key).count))


# ---- Sampling ----


def _sample(given: Tensor, faces: Tensor, uvs: Tensor, key: str, *rest: Any) -> Tensor:
    if not _is_plain(given, faces, uvs):
        return SampleOperator.apply(given, faces, uvs, key, *rest)
    if _is_tracked(given) or _is_tracked(uvs):
        return _record_sample(given, faces, uvs, (find(key), *rest))
    return _run_sampler(given, faces, uvs, key, *rest)


def _run_sampler(given: Tensor, faces: Tensor, uvs: Tensor, key: str, *rest: Any) -> Tensor:
    return _run_call(given, faces, uvs, (find(key), *rest))


def _run_call(given: Tensor, faces: Tensor, uvs: Tensor, call: tuple[Any, ...]) -> Tensor:
    """`call` is the sampler, and then a Call's fields. As one argument, they are quicker to pass through autograd."""
    sampler, transposed = call[0], call[-1]
    if transposed and given.is_cuda and torch.are_deterministic_algorithms_enabled():
        # Its sums on a GPU are atomic, and so their last bits vary. Those of the CPU never do.
        return sampler.run(given.cpu(), faces.cpu(), uvs.cpu(), call[1:]).to(given.device)
    return sampler.run(given, faces, uvs, call[1:])


def _orders(stacked: Tensor, first: int, last: int) -> list[Tensor]:
    """The derivatives of each order m, which are m + 1, from that by u alone to that by v alone."""
    return [stacked[STARTS[m] - STARTS[first] : STARTS[m + 1] - STARTS[first]] for m in range(first, last + 1)]


def _refuse_third_derivatives(last: int) -> None:
    if last == 2:
        raise RuntimeError(
            "differentiating by uvs here needs third derivatives of the surface, which Osier does not have; "
            "give uvs.detach() to the call whose second derivatives or curvatures are differentiated"
        )


def _slopes(data: Tensor, faces: Tensor, uvs: Tensor, key: str, edits: str, first: int, last: int) -> list[Tensor]:
    """How each derivative of these orders changes with u, and with v."""
    _refuse_third_derivatives(last)
    higher = _orders(_sample(data, faces, uvs, key, edits, first + 1, last + 1, False), first + 1, last + 1)
    return [torch.cat([order[:-1] for order in higher]), torch.cat([order[1:] for order in higher])]


def _keep(context: Any, given: Tensor, faces: Tensor, uvs: Tensor, call: tuple[Any, ...]) -> None:
    context.call = call
    context.save_for_backward(given, faces, uvs)
    if forward_ad._current_level >= 0:
        context.save_for_forward(given, faces, uvs)
        context.set_materialize_grads(False)  # or uvs would always have a tangent


class Sample(torch.autograd.Function):
    """It is linear in what it is `given`: the cage's data, or for the transpose a gradient at each location."""

    @staticmethod
    def forward(context: Any, *inputs: Any) -> Tensor:
        _keep(context, *inputs)
        return _run_call(*inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor | None) -> tuple[Tensor | None, ...]:
        sampler, edits, first, last, transposed = context.call
        given, faces, uvs = context.saved_tensors
        by_given = by_uvs = None
        if gradient is not None and context.needs_input_grad[0]:
            by_given = _sample(gradient, faces, uvs, sampler.key, _linear(edits), first, last, not transposed)
        if gradient is not None and context.needs_input_grad[2]:
            data, weights = (gradient, given) if transposed else (given, gradient)
            slopes = _slopes(data, faces, uvs, sampler.key, _linear(edits) if transposed else edits, first, last)
            by_uvs = torch.stack([(slope * weights).sum((0, -1)) for slope in slopes], -1).sum_to_size(uvs.shape)
        return by_given, None, by_uvs, *[None] * (len(context.needs_input_grad) - 3)

    @staticmethod
    def jvp(context: Any, tangent: Tensor | None, _faces: None, shift: Tensor | None, *_: None) -> Tensor:
        sampler, edits, first, last, transposed = context.call
        # PyTorch turns forward mode off in here, which would drop the tangents of an outer torch.func.jvp.
        with forward_ad._set_fwd_grad_enabled(True) if HAS_OPERATORS else contextlib.nullcontext():
            given, faces, uvs = context.saved_tensors
            if HAS_OPERATORS:
                given, uvs = forward_ad.unpack_dual(given).primal, forward_ad.unpack_dual(uvs).primal
            terms = []
            if tangent is not None:
                terms.append(_sample(tangent, faces, uvs, sampler.key, _linear(edits), first, last, transposed))
            if shift is not None and not transposed:
                by_u, by_v = _slopes(given, faces, uvs, sampler.key, edits, first, last)
                terms.append(by_u * shift[..., :1] + by_v * shift[..., 1:])
            elif shift is not None:  # each gradient moves to the two derivatives of the next order that follow from it
                _refuse_third_derivatives(last)
                moved = []
                for order in _orders(given, first, last):
                    by_u, by_v = order * shift[..., :1], order * shift[..., 1:]
                    moved += [by_u[:1], by_u[1:] + by_v[:-1], by_v[-1:]]
                terms.append(_sample(torch.cat(moved), faces, uvs, sampler.key, edits, first + 1, last + 1, True))
            return sum(terms[1:], terms[0])


class SampleValues(Sample):
    """The values alone, with no axis for derivatives. A view without it would add a fifth to the cost of a call."""

    @staticmethod
    def forward(context: Any, *inputs: Any) -> Tensor:
        data, faces, uvs, call = inputs
        _keep(context, data, faces, uvs, call)
        return call[0].run(data, faces, uvs, call[1:], stacked=False)

    @staticmethod
    def backward(context: Any, gradient: Tensor | None) -> tuple[Tensor | None, ...]:
        return Sample.backward(context, None if gradient is None else gradient[None])

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> Tensor:
        return Sample.jvp(context, *tangents)[0]


class SampleOperator(Sample):
    @staticmethod
    def forward(*inputs: Any) -> Tensor:
        with torch._C._AutoDispatchBelowAutograd():
            return torch.ops.osier.sample(*inputs)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        _keep(context, inputs[0], inputs[1], inputs[2], (find(inputs[3]), *inputs[4:]))

    @staticmethod
    def vmap(info: Any, axes: tuple[int | None, ...], *inputs: Any) -> tuple[Tensor, int]:
        """The batch becomes the first axis of frames, which at the locations comes after that of the derivatives."""
        given, faces, uvs = (
            item.expand(info.batch_size, *item.shape) if axis is None else item.movedim(axis, 0)
            for item, axis in zip(inputs[:3], axes, strict=False)
        )
        rest, transposed = inputs[3:], inputs[-1]
        if axes[0] is None and not transposed and given.ndim == 3:  # one cage, and so one longer list of locations
            return _sample(inputs[0], faces.flatten(), uvs.flatten(0, 1), *rest).unflatten(1, faces.shape), 1
        given = given.transpose(0, 1) if transposed else given
        if faces.ndim == 2 and axes[1] is None and axes[2] is None:
            faces, uvs = inputs[1:3]
        elif faces.ndim == 2:
            frames = given.shape[transposed:-2]
            faces = faces.reshape(len(faces), *[1] * (len(frames) - 1), -1).expand(*frames, -1)
            uvs = uvs.reshape(len(uvs), *[1] * (len(frames) - 1), -1, 2).expand(*frames, -1, 2)
        return _sample(given, faces, uvs, *rest), 0 if transposed else 1

    @staticmethod
    def fake(given: Tensor, faces: Tensor, uvs: Tensor, key: str, edits: str, *rest: Any) -> Tensor:
        return given.new_empty(find(key).result_shape(given, faces, *rest))


# Function.apply, without the tests for torch.func that _is_plain has already made, which take as long as the rest.
_record_refine, _record_sample, _record_values = (
    super(torch.autograd.Function, function).apply for function in (Refine, Sample, SampleValues)
)


# ---- The operators ----


def _register(name: str, schema: str, run: Callable[..., Tensor], function: Any) -> None:
    _library.define(f"{name}({schema}) -> Tensor")
    for device in "CPU", "CUDA":
        _library.impl(name, run, device)
    _library.impl(name, function.apply, "Autograd")  # torch.library.register_autograd has no forward mode
    torch.library.register_fake(f"osier::{name}", function.fake, lib=_library)
    torch.library.register_vmap(f"osier::{name}", function.vmap, lib=_library)


if HAS_OPERATORS:
    _library = torch.library.Library("osier", "DEF")
    _register("refine", "Tensor data, str key, str edits, bool transposed", _run_tables, RefineOperator)
    _schema = "Tensor given, Tensor faces, Tensor uvs, str key, str edits, int first, int last, bool transposed"
    _register("sample", _schema, _run_sampler, SampleOperator)


# ---- What the rest of the package calls ----


def _parts(stacked: Tensor, axis: int) -> tuple[Tensor, ...]:
    """torch.compile may save both a tensor and the results of its `unbind` for the backward pass, and then write over
    one of those as if it shared no memory. It does not save what it can select again."""
    if _is_plain(stacked):
        return tuple(stacked.unbind(axis))  # whose gradient is the quicker
    return tuple(stacked.select(axis, index) for index in range(stacked.shape[axis]))


def _entry(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """torch.compile runs such a function on its fake tensors, and so finds the operators, without reading its code."""
    if HAS_OPERATORS:
        torch.compiler.allow_in_graph(function)
    return function


@_entry
def refine(data: Any, key: str, edits: str, transposed: bool, out: Any) -> Any:
    """`data` or `out` is a tensor."""
    tables = find(key)
    data = tables.checked(data, transposed, out)
    if out is None:
        return _refine(data, key, edits, transposed)
    tensors = [item for item in (data, out) if isinstance(item, Tensor)]
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
        raise InputError("out cannot be used with a tensor that requires a gradient")
    if _is_plain(*tensors) and not any(map(_is_tracked, tensors)):
        if isinstance(out, Tensor):  # an empty write marks it as changed, for any backward pass that has saved it
            out[:0].zero_()
        return tables.run(data, edits, transposed, out)
    if not isinstance(out, Tensor):
        raise TypeError("out must be a tensor, if the data has a tangent or is being transformed")
    return out.copy_(_refine(arrays.moved(data, out), key, edits, transposed))


@_entry
def normals(positions: Tensor, key: str, tangents_key: str) -> Tensor:
    """The library makes normals in one pass. Their derivatives need the tangents, which are linear in the cage."""
    if _is_plain(positions) and not _is_tracked(positions):
        return _run_tables(positions, key, APPLY_EDITS, False)
    return unit_normals(*_parts(_refine(positions, tangents_key, APPLY_EDITS, False).unflatten(-2, (-1, 2)), -2))


@_entry
def sample(data: Tensor, faces: Tensor, uvs: Tensor, key: str, edits: str, first: int, last: int) -> tuple[Tensor, ...]:
    if last == 0 and data.requires_grad and _is_plain(data, faces, uvs):
        return (_record_values(data, faces, uvs, (find(key), edits, 0, 0, False)),)
    if last == 0:
        return (_sample(data, faces, uvs, key, edits, 0, 0, False).squeeze(0),)
    if last == 2 and first < 2 and _is_tracked(uvs):  # apart, so that only a use of the second derivatives is refused
        return sample(data, faces, uvs, key, edits, first, 1) + sample(data, faces, uvs, key, edits, 2, 2)
    return _parts(_sample(data, faces, uvs, key, edits, first, last, False), 0)


@_entry
def own_values(like: Tensor, key: str) -> Tensor:
    """A channel's values on a device. They are copied once, since a CUDA graph could not capture that."""
    sampler = find(key)
    if not _is_plain(like):
        return torch.tensor(sampler.values, device=like.device)
    if like.device not in sampler.copies_of_values:
        with torch.inference_mode(False):
            sampler.copies_of_values[like.device] = torch.tensor(sampler.values, device=like.device)
    return sampler.copies_of_values[like.device]


IS_LOADED = True  # for a thread that finds this module while another is importing it
