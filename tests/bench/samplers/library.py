"""bayescat and target.c, through ctypes."""

import ctypes
from ctypes import POINTER, byref, c_double, c_size_t, c_void_p
from typing import Any

import numpy as np
from harness import PROGRAMS
from numpy.typing import NDArray

Array = NDArray[Any]
native = ctypes.CDLL(str(PROGRAMS / "libtarget.so"))


class Error(ctypes.Structure):
    _fields_ = (("status", ctypes.c_int), ("message", ctypes.c_char * 256))


def as_c(value: object) -> object:
    match value:
        case bool():
            return ctypes.c_bool(value)
        case int():
            return c_size_t(value)
        case float():
            return c_double(value)
        case str():
            return value.encode()
        case np.ndarray():
            return c_void_p(value.ctypes.data)
        case list():
            return (ctypes.c_char_p * len(value))(*(text.encode() for text in value))
    return value


def get(result_type: Any, name: str, *arguments: object) -> Any:
    """Calls a function that cannot fail."""
    function = getattr(native, name)
    function.restype = result_type
    return function(*map(as_c, arguments))


def call(name: str, *arguments: object) -> None:
    """Calls a function that takes an error last."""
    error = Error()
    if get(ctypes.c_int, name, *arguments, byref(error)):
        raise RuntimeError(f"{name}: {error.message.decode()}")


def create(name: str, *arguments: object) -> c_void_p:
    """Calls a function that makes a handle."""
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


def numbers(table: c_void_p, name: str) -> Array:
    column = c_size_t()
    call("bcat_table_find", table, name, byref(column))
    values = get(POINTER(c_double), "bcat_table_numbers", table, column)
    return np.array(values[: get(c_size_t, "bcat_table_rows", table)])


def summarise(values: Array) -> c_void_p:
    """The summary table of draws that are indexed by variable, chain and draw."""
    variables, chains, length = values.shape
    names = [f"v{index}" for index in range(variables)]
    draws = create("bcat_draws_new", chains, length, variables, names, np.ascontiguousarray(values))
    summary = create("bcat_draws_summary", draws)
    get(None, "bcat_draws_free", draws)
    return summary
