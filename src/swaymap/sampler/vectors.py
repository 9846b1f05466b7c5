"""A vector of 16 floats for Numba kernels. LLVM maps it to AVX-512, AVX2, NEON or scalar code as the machine allows.

Numba's cache does not notice edits to this file: delete `__pycache__` after changing it.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)

kernel: Callable[[Callable[..., Any]], Any] = njit(
    nogil=True, cache=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz", "arcp"}
)


def padded(topics: int) -> int:
    """The width of a row of topics: a whole number of vectors."""
    return -(-topics // LANES) * LANES


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A float32 table whose rows start on cache lines."""
    buffer = np.zeros(rows * width + LANES, np.float32)
    skip = -buffer.ctypes.data % (4 * LANES) // 4
    return buffer[skip : skip + rows * width].reshape(rows, width)


class Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


vector = Vector()


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _define(python_operator: Callable[..., Any], instruction: str) -> None:
    type_callable(python_operator)(lambda _: lambda a, b: vector if a == b == vector else None)
    lower_builtin(python_operator, Vector, Vector)(
        lambda _context, builder, _signature, args: getattr(builder, instruction)(*args, flags=("contract",))
    )


for _operator, _instruction in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _define(_operator, _instruction)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    offset = builder.add(builder.mul(row, builder.extract_value(table.shape, 1)), column)
    return builder.bitcast(builder.gep(table.data, [offset]), _FLOATS.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_INTEGERS, lanes))


def _splat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    return _shuffle(builder, builder.insert_element(empty, value, ir.IntType(32)(0)), empty, [0] * LANES)


@intrinsic
def load(_typing: Any, table: Any, row: Any, column: Any) -> Any:
    """table[row, column : column + LANES] of a contiguous float32 table."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_FLOATS)

    return vector(table, row, column), build


@intrinsic
def store(_typing: Any, table: Any, row: Any, column: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return types.void(table, row, column, vector), build


@intrinsic
def prefetch(_typing: Any, table: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])  # for reading, keep close, data

    return types.void(table, row, column), build


@intrinsic
def splat(_typing: Any, value: Any) -> Any:
    """The value in every lane."""
    return vector(types.float32), lambda _context, builder, _signature, args: _splat(builder, args[0])


@intrinsic
def with_lane(_typing: Any, values: Any, lane: Any, replacement: Any) -> Any:
    """The values with one lane replaced, or unchanged if `lane` is out of range."""

    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        chosen = builder.icmp_signed("==", _splat(builder, args[1]), ir.Constant(_INTEGERS, list(range(LANES))))
        return builder.select(chosen, _splat(builder, args[2]), args[0])

    return vector(vector, types.int32, types.float32), build


@intrinsic
def running_sum(_typing: Any, values: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        sums, zeros = args[0], ir.Constant(_FLOATS, None)
        for step in (1, 2, 4, 8):
            sums = builder.fadd(sums, _shuffle(builder, zeros, sums, [LANES + i - step for i in range(LANES)]))
        return sums

    return vector(vector), build


@intrinsic
def last(_typing: Any, values: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.extract_element(args[0], ir.IntType(32)(LANES - 1))

    return types.float32(vector), build


@intrinsic
def count_at_most(_typing: Any, values: Any, limits: Any) -> Any:
    """The number of lanes whose value does not pass their limit."""

    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(LANES))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.int64(vector, vector), build
