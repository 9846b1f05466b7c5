"""A vector of 16 floats for Numba kernels. LLVM maps it to AVX-512, AVX2, NEON or scalar code as the machine allows.

Numba's cache does not notice edits to this file: delete `__pycache__` after changing it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)

intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic  # callers leave out the typing context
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


def _cell(context: Any, builder: Any, table_type: Any, table: Any, row: Any, column: Any) -> Any:
    table = context.make_array(table_type)(context, builder, table)
    offset = builder.add(builder.mul(row, builder.extract_value(table.shape, table_type.ndim - 1)), column)
    return builder.bitcast(builder.gep(table.data, [offset]), _FLOATS.as_pointer())


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    return _cell(context, builder, signature.args[0], args[0], row, column)


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_INTEGERS, lanes))


def _splat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    return _shuffle(builder, builder.insert_element(empty, value, ir.IntType(32)(0)), empty, [0] * LANES)


@intrinsic
def load(_typing: Any, table: Any, row: Any, column: Any) -> Any:
    """table[row, column : column + LANES] of a contiguous float32 table. A flat array is a table of one row."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_FLOATS)

    return vector(table, row, column), build


@intrinsic
def store(_typing: Any, table: Any, row: Any, column: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return types.void(table, row, column, vector), build


def _prefetcher(to_write: bool) -> Any:
    def hint(_typing: Any, table: Any, row: Any, column: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
            address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
            number = ir.IntType(32)
            kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(function, [address, number(int(to_write)), number(3), number(1)])  # keep close, data

        return types.void(table, row, column), build

    return intrinsic(hint)


prefetch, prefetch_to_write = _prefetcher(False), _prefetcher(True)


@intrinsic
def splat(_typing: Any, value: Any) -> Any:
    """The value in every lane."""
    return vector(types.float32), lambda _context, builder, _signature, args: _splat(builder, args[0])


@intrinsic
def lane_sum(_typing: Any, values: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(function, [ir.FloatType()(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(vector), build


@intrinsic
def over_root(_typing: Any, values: Any, squares: Any) -> Any:
    """`values / sqrt(squares)`, for vectors."""

    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[1].type, [args[1].type])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32")
        return builder.fdiv(args[0], builder.call(root, [args[1]]))

    return vector(vector, vector), build


@intrinsic
def if_at_most(_typing: Any, values: Any, limits: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then` where the value does not pass its limit."""

    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<=", *args[:2]), *args[2:])

    return vector(vector, vector, vector, vector), build


# Rows that differ in one bit exchange halves, by shuffles that are single instructions: within fours, then of fours.
_EXCHANGES = {
    bit: [[four + half + lane for four in range(0, LANES, 4) for lane in lanes] for half in (0, 2)]
    for bit, lanes in {1: (0, LANES, 1, LANES + 1), 2: (0, 1, LANES, LANES + 1)}.items()
} | {bit: [[lane for lane in range(2 * LANES) if lane & 4 == half] for half in (0, 4)] for bit in (4, 8)}


@intrinsic
def transpose(_typing: Any, square: Any, result: Any) -> Any:
    """result[:] = square.T, for tables of LANES by LANES."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def address(array: int, row: int) -> Any:
            place = (context.get_constant(types.intp, index) for index in (row, 0))
            return _cell(context, builder, signature.args[array], args[array], *place)

        rows = [builder.load(address(0, row), align=4, typ=_FLOATS) for row in range(LANES)]
        for bit, patterns in _EXCHANGES.items():
            for row in (row for row in range(LANES) if not row & bit):
                rows[row], rows[row + bit] = [_shuffle(builder, rows[row], rows[row + bit], each) for each in patterns]
        for row, values in enumerate(rows):  # the first two steps leave the middle rows of each four swapped
            builder.store(values, address(1, row - row % 4 + (0, 2, 1, 3)[row % 4]), align=4)

    return types.void(square, result), build


def _on_stack(array_type: Any, shape: tuple[int, ...]) -> Callable[..., Any]:
    def build(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        item = context.get_data_type(array_type.dtype)
        size = context.get_abi_sizeof(item)
        data = cgutils.alloca_once(builder, item, size=math.prod(shape))
        data.align = 4 * LANES
        strides = [size * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        lengths, steps = ([context.get_constant(types.intp, n) for n in numbers] for numbers in (shape, strides))
        array = context.make_array(array_type)(context, builder)
        context.populate_array(array, data=data, shape=lengths, strides=steps, itemsize=size, meminfo=None)
        return array._getvalue()

    return build


@intrinsic
def local_rows(_typing: Any, columns: Any) -> Any:
    """An unset table of LANES rows, with a vector for each entry of the tuple, that lives until the kernel returns."""
    rows = types.Array(types.float32, 2, "C")
    return rows(columns), _on_stack(rows, (LANES, LANES * len(columns)))


@intrinsic
def local_lanes(_typing: Any, dtype: Any) -> Any:
    """An unset array of LANES numbers that lives until the kernel returns."""
    lanes = types.Array(dtype.instance_type, 1, "C")
    return lanes(dtype), _on_stack(lanes, (LANES,))
