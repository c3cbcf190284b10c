"""Fits a polars data frame, and gets the answer as one, through Arrow: python3 fit_frame.py

pandas, pyarrow and DuckDB offer and accept the same streams. The dynamic loader must be able to
find libbayescat.so.0, as through LD_LIBRARY_PATH.
"""

import ctypes as c
import random
from typing import Any

lib = c.CDLL("libbayescat.so.0")
c.pythonapi.PyCapsule_GetPointer.restype = c.c_void_p
c.pythonapi.PyCapsule_New.restype = c.py_object

STREAM = b"arrow_array_stream"


def check(function: str, *arguments: object) -> None:
    error = c.create_string_buffer(260)  # A bcat_error: an int, then the message.
    if lib[f"bcat_{function}"](*arguments, error):
        raise ValueError(c.string_at(c.addressof(error) + 4).decode())


class Handle:
    """What `function` makes. It is released with this object."""

    def __init__(self, kind: str, function: str, *arguments: object) -> None:
        self._as_parameter_ = c.c_void_p()
        self.free = lib[f"bcat_{kind}_free"]
        check(function, *arguments, c.byref(self._as_parameter_))

    def __del__(self) -> None:
        self.free(self)


class Table(Handle):
    """Any library that reads Arrow streams takes this for a data frame."""

    def __init__(self, function: str, *arguments: object) -> None:
        super().__init__("table", function, *arguments)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        self.stream = (c.c_void_p * 5)()  # A struct ArrowArrayStream, which the reader moves out.
        check("table_to_arrow", self, self.stream)
        return c.pythonapi.PyCapsule_New(self.stream, STREAM, None)


def table_of(frame: Any) -> Table:
    capsule = c.py_object(frame.__arrow_c_stream__())
    return Table("table_from_arrow", c.c_void_p(c.pythonapi.PyCapsule_GetPointer(capsule, STREAM)))


def main() -> None:
    import polars as pl

    # Each day 2% of black cats are adopted, and 4% of the others. Observation ends on day 60.
    chances = {"Black": 0.02, "Tabby": 0.04}
    colours = list(chances) * 2000
    draws = random.Random(1)
    waits = [next((d for d in range(1, 61) if draws.random() < chances[k]), None) for k in colours]
    cats = pl.DataFrame({"colour": colours, "days": waits}).with_columns(
        adopted=pl.col("days").is_not_null(), days=pl.col("days").fill_null(60)
    )

    formula = b"Surv(days, adopted) ~ colour"
    fit = Handle("fit", "fit_formula", table_of(cats), formula, c.c_uint64(1), None)
    print(pl.DataFrame(Table("fit_effects", fit)).select("term", "measure", "q5", "q50", "q95"))


if __name__ == "__main__":
    main()
