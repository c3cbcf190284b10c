"""Explains a scikit-learn random forest through ctypes: python3 explain_sklearn.py

The dynamic loader must be able to find libbayescat.so.0, as through LD_LIBRARY_PATH.
"""

import ctypes as c
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor

Array = NDArray[np.float64]
Doubles = c.POINTER(c.c_double)
PredictFn = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_size_t, c.c_size_t, c.POINTER(Doubles), Doubles)
OK, ERR_CALLBACK = 0, 8

lib = c.CDLL("libbayescat.so.0")
lib.bcat_table_columns.restype = c.c_size_t
lib.bcat_table_name.restype = lib.bcat_table_text.restype = c.c_char_p
lib.bcat_table_numbers.restype = Doubles


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 256))


def call(function: str, *arguments: object) -> None:
    error = Error()
    if lib[f"bcat_{function}"](*arguments, c.byref(error)):
        raise RuntimeError(error.message.decode())


def row_of(table: c.c_void_p, row: int) -> dict[str, Any]:
    cells = {}
    for column in map(c.c_size_t, range(lib.bcat_table_columns(table))):
        numbers = lib.bcat_table_numbers(table, column)
        text = lib.bcat_table_text(table, column, c.c_size_t(row)) or b""
        name = lib.bcat_table_name(table, column).decode()
        cells[name] = numbers[row] if numbers else text.decode()
    return cells


def explain(
    predict: Callable[[Array], Array], x: Array, names: Sequence[str]
) -> list[dict[str, Any]]:
    """The average predictive comparison of each column of x."""
    failures: list[BaseException] = []

    def callback(_user: int, _draw: int, rows: int, inputs: Any, out: Any) -> int:
        try:
            batch = [np.ctypeslib.as_array(inputs[k], (rows,)) for k in range(len(names))]
            np.ctypeslib.as_array(out, (rows,))[:] = predict(np.column_stack(batch))
        except BaseException as failure:  # ctypes would print it and carry on.
            failures.append(failure)
            return ERR_CALLBACK
        return OK

    with ExitStack() as handles:

        def new(kind: str, function: str, *arguments: object) -> c.c_void_p:
            handle = c.c_void_p()
            call(function, *arguments, c.byref(handle))
            handles.callback(lib[f"bcat_{kind}_free"], handle)
            return handle

        table = new("table", "table_new", c.c_size_t(len(x)))
        for name, column in zip(names, np.ascontiguousarray(x.T, dtype=float), strict=True):
            call("table_add_numbers", table, name.encode(), column.ctypes.data_as(Doubles))
        predictor = PredictFn(callback)  # It must outlive the run.
        apc = new("apc", "apc_new", table, predictor, None)
        call("apc_set_batch_size", apc, c.c_size_t(65536))  # Each call of a forest is costly.
        try:
            result = new("table", "apc_run", apc)
        except RuntimeError:
            if failures:
                raise failures[0] from None
            raise
        return [row_of(result, row) for row in range(len(names))]


def main() -> None:
    patients = load_diabetes(scaled=False)
    forest = RandomForestRegressor(min_samples_leaf=5, random_state=1)
    forest.fit(patients.data, patients.target)
    comparisons = explain(forest.predict, patients.data, patients.feature_names)

    print("How a forest's prediction of the progress of diabetes changes with each input\n")
    print(f"{'input':6} {'per unit':>9} {'se':>7} {'impact':>7}")
    for row in sorted(comparisons, key=lambda row: -row["impact_absolute"]):
        values = f"{row['per_unit_signed']:9.3f} {row['per_unit_signed_se']:7.3f}"
        print(f"{row['input']:6} {values} {row['impact_absolute']:7.1f}  {row['note']}".rstrip())


if __name__ == "__main__":
    main()
