"""Products of NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._element_types import code_of


def _copy(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A copy with contiguous matrices, in which a stack that was broadcast still is."""
    distinct = array[tuple(slice(None if stride else 1) for stride in array.strides[:-2])]
    return np.broadcast_to(distinct.astype(dtype, order="C"), array.shape)


def _check_output(out: object, dtype: np.dtype[Any]) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is a {type(out).__name__}, but for NumPy inputs it must be a NumPy array")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if out.dtype != dtype and not np.can_cast(dtype, out.dtype, "same_kind"):
        raise TypeError(f"out holds {out.dtype}, which cannot take a product in {dtype}")


def matmul(
    runtimes: _core.Runtimes, a: ArrayLike, b: ArrayLike, out: NDArray[Any] | None, alpha: complex, beta: complex
) -> Any:
    a, b = np.asarray(a), np.asarray(b)
    dtype = np.promote_types(a.dtype, b.dtype)
    if out is not None:
        _check_output(out, dtype)
        if beta != 0:  # What it holds is then a term of the sum, and must not lose precision either.
            dtype = np.promote_types(dtype, out.dtype)
    code = code_of(dtype)
    if a.dtype != dtype or not a.flags.aligned:
        a = _copy(a, dtype)
    if b.dtype != dtype or not b.flags.aligned:
        b = _copy(b, dtype)

    def stand_in(given: NDArray[Any]) -> NDArray[Any]:
        return np.empty(given.shape, dtype) if beta == 0 else np.array(given, dtype, order="C")

    if out is None:
        result = np.empty(_core.product_shape(a.shape, b.shape), dtype)
    else:
        overlaps = np.may_share_memory(out, a) or np.may_share_memory(out, b)
        result = stand_in(out) if overlaps or out.dtype != dtype or not out.flags.aligned else out

    while unfit := runtimes.multiply_on_host(code, alpha, a, b, beta, result):
        if unfit & 1:
            a = _copy(a, dtype)
        if unfit & 2:
            b = _copy(b, dtype)
        if unfit & 4:
            result = stand_in(result)

    if out is None:
        return result if result.ndim else result[()]
    if result is not out:
        np.copyto(out, result)
    return out
