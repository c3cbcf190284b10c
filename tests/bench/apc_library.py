"""Runs a predictive comparison of a NumPy function, through ctypes."""

import ctypes as c
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from apc_cases import Array, Case

LOCAL, ALL, EXACT, MATCHED = range(4)
Doubles = c.POINTER(c.c_double)
PREDICT = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_size_t, c.c_size_t, c.POINTER(Doubles), Doubles)


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 256))


class Library:
    def __init__(self, path: Path) -> None:
        self.lib = c.CDLL(str(path))
        self.lib.bcat_table_name.restype = self.lib.bcat_table_text.restype = c.c_char_p
        self.lib.bcat_table_numbers.restype = Doubles

    def call(self, function: str, *arguments: object) -> None:
        error = Error()
        words = (c.c_size_t(word) if isinstance(word, int) else word for word in arguments)
        if self.lib[f"bcat_{function}"](*words, c.byref(error)):
            raise RuntimeError(error.message.decode())

    def new(self, function: str, *arguments: object) -> c.c_void_p:
        handle = c.c_void_p()
        self.call(function, *arguments, c.byref(handle))
        return handle

    def table(self, columns: Array, text: set[int]) -> c.c_void_p:
        table = self.new("table_new", columns.shape[1])
        for k, column in enumerate(np.ascontiguousarray(columns, dtype=float)):
            if k in text:
                cells = (c.c_char_p * len(column))(*(b"L%05d" % level for level in column))
                self.call("table_add_text", table, b"x%d" % k, cells)
            else:
                self.call("table_add_numbers", table, b"x%d" % k, column.ctypes.data_as(Doubles))
        return table

    def first_row(self, table: c.c_void_p) -> dict[str, Any]:
        row = {}
        for k in map(c.c_size_t, range(self.lib.bcat_table_columns(table))):
            numbers = self.lib.bcat_table_numbers(table, k)
            text = self.lib.bcat_table_text(table, k, c.c_size_t(0)) or b""
            row[self.lib.bcat_table_name(table, k).decode()] = (
                numbers[0] if numbers else text.decode()
            )
        return row

    def comparer(
        self, case: Case, u: Array, v: Array, order: Array
    ) -> Callable[..., dict[str, Any]]:
        """A function from settings, named as their setters, to the result for u.

        The table has the columns of v in this `order`.
        """
        columns, places = np.vstack([u, v[order]]), 1 + np.argsort(order)
        text = {int(places[k]) for k in case.text_v} | ({0} if case.text_u else set())
        levels = {k: np.unique(columns[k]) for k in text}

        def predict(_user: int, _draw: int, rows: int, inputs: Any, out: Any) -> int:
            x = np.array([np.ctypeslib.as_array(inputs[k], (rows,)) for k in range(len(columns))])
            for k in text:
                x[k] = levels[k][x[k].astype(int)]
            np.ctypeslib.as_array(out, (rows,))[:] = case.f(x[0], x[places])
            return 0

        def compare(**settings: int) -> dict[str, Any]:
            table, callback = self.table(columns, text), PREDICT(predict)
            apc = self.new("apc_new", table, callback, None)
            self.call("apc_set_inputs", apc, 1, (c.c_char_p * 1)(b"x0"))
            for name, value in ({"batch_size": 8192} | settings).items():
                self.call(f"apc_set_{name}", apc, value)
            result = self.new("apc_run", apc)
            row = self.first_row(result)
            self.lib.bcat_table_free(result)
            self.lib.bcat_apc_free(apc)
            self.lib.bcat_table_free(table)
            return row

        return compare
