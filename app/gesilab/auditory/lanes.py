"""Arithmetic on sixteen neighbouring channels at once, for compiled loops.

A recursive filter cannot be vectorised along time, but many can run side by side. `Lanes` is a value of
sixteen single-precision numbers, which compiled code can load, store, add, subtract and multiply. LLVM turns
each operation into the SIMD instructions of whatever processor it is on: one with AVX-512, two with AVX2,
four with NEON. Left to find this for itself it often fails, and the loop is then ten times slower.

These functions exist only inside compiled code. They take C-contiguous float32 arrays, and check no bounds.
"""

# Numba's extension API has no types.
# mypy: disable-error-code="no-untyped-call, import-untyped"

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from gesilab.auditory.scales import CHANNELS, Floats

LANES = 16
# The first channel of each group of sixteen. They are counted from the top, so the lowest two overlap.
FIRST_CHANNELS = (0, *range(CHANNELS % LANES, CHANNELS, LANES))

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class _LanesType(types.Type):
    pass


class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


_LANES = _LanesType("Lanes")
extending.register_model(_LanesType)(_LanesModel)


def aligned_zeros(*shape: int) -> Floats:
    """A float32 array that starts on a multiple of 64 bytes, where loads and stores are fastest."""
    size = math.prod(shape)
    memory = np.zeros(size + LANES, np.float32)
    return memory[-memory.ctypes.data // 4 % LANES :][:size].reshape(shape)


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The sixteen numbers from `array[index]` on. `index` is a tuple with an entry for every axis."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=4)

    return (_LANES(array, index), generate) if _is_plain(array) else None


@_intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write sixteen numbers from `array[index]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=4)

    return (types.void(array, index, _LANES), generate) if _is_plain(array) else None


@_intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _LANES(types.float32), generate


def _is_plain(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    offsets = [context.cast(builder, value, value_type, types.intp) for value, value_type in index]
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, offsets)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _define(instruction: str, *operations: Any) -> None:
    """Make these Python operators work on two `Lanes`. A product and a sum may fuse into one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=["contract"])

    def typer(context: Any) -> Any:
        return lambda left, right: _LANES if left == right == _LANES else None

    for operation in operations:
        extending.type_callable(operation)(typer)
        extending.lower_builtin(operation, _LanesType, _LanesType)(generate)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
