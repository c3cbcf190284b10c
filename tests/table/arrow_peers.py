"""Passes tables to and from pyarrow, polars and pandas, with the glue of the Python example."""

import ctypes as c
import datetime as dt
import gc
import math
import random
import tempfile
import unittest
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import pandas as pd
import polars as pl
import pyarrow as pa
from fit_frame import Table, lib, table_of

lib.bcat_table_rows.restype = lib.bcat_table_levels.restype = c.c_size_t
lib.bcat_table_text.restype = c.c_char_p
lib.bcat_table_numbers.restype = c.POINTER(c.c_double)

NUMBER, TEXT, DATE = range(3)
EPOCH = dt.datetime(1970, 1, 1)
DAY = dt.timedelta(days=1)


def cells(table: Table, column: int = 0) -> tuple[int, list[Any]]:
    """A column through the C accessors, so that nothing here depends on our own export."""
    index, rows = c.c_size_t(column), range(lib.bcat_table_rows(table))
    kind = lib.bcat_table_type(table, index)
    if kind == TEXT:
        texts = (lib.bcat_table_text(table, index, c.c_size_t(row)) for row in rows)
        return kind, [text and text.decode() for text in texts]
    numbers = lib.bcat_table_numbers(table, index)
    return kind, [None if math.isnan(numbers[row]) else numbers[row] for row in rows]


def expected(value: Any) -> Any:
    if isinstance(value, dt.datetime):
        return (value.replace(tzinfo=None) - EPOCH - (value.utcoffset() or 0 * DAY)) / DAY
    if isinstance(value, dt.date):
        return (value - EPOCH.date()).days
    if isinstance(value, dt.timedelta):
        return value / DAY
    return value if value is None or isinstance(value, str) else float(value)


def samples() -> Iterator[tuple[Any, int, list[Any]]]:
    """Each type with its kind, and cells of which some are null."""
    draw = random.Random(1)
    words = ["Black", "black", "NA", "007", "\u00c9caille", "more than twelve bytes, by some way"]

    def moment() -> dt.datetime:
        return EPOCH + dt.timedelta(seconds=draw.randrange(-(10**9), 10**9))

    types: list[tuple[Any, int, Callable[..., Any]]] = [
        (pa.bool_(), NUMBER, lambda: draw.random() < 0.5)
    ]
    for bits in (8, 16, 32, 64):
        most = 2 ** min(bits - 1, 52)
        types += [
            (getattr(pa, f"int{bits}")(), NUMBER, lambda m=most: draw.randrange(-m, m)),
            (getattr(pa, f"uint{bits}")(), NUMBER, lambda m=most: draw.randrange(2 * m)),
        ]
    for unit in ("s", "ms", "us", "ns"):
        types += [
            (pa.timestamp(unit), DATE, moment),
            (pa.timestamp(unit, "Asia/Tokyo"), DATE, lambda: moment().replace(tzinfo=dt.UTC)),
            (pa.duration(unit), NUMBER, lambda: moment() - EPOCH),
        ]
    strings = (pa.string(), pa.large_string(), pa.string_view())
    types += [(kind, TEXT, lambda: draw.choice(words)) for kind in strings]
    types += [(kind, DATE, lambda: moment().date()) for kind in (pa.date32(), pa.date64())]
    types += [
        (pa.float32(), NUMBER, lambda: draw.randrange(-999, 999) / 8),
        (pa.float64(), NUMBER, lambda: draw.gauss(0, 1)),
        (pa.decimal128(9, 2), NUMBER, lambda: Decimal(draw.randrange(-9999, 9999)) / 100),
        (
            pa.decimal128(38, 18),
            NUMBER,
            lambda: Decimal(draw.randrange(-(10**24), 10**24)) / 10**18,
        ),
        (pa.dictionary(pa.int8(), pa.string()), TEXT, lambda: draw.choice(words)),
    ]
    for arrow_type, kind, make in types:
        yield arrow_type, kind, [None if draw.random() < 0.2 else make() for _ in range(100)]


class Import(unittest.TestCase):
    def assert_cells(self, frame: Any, kind: int, values: list[Any]) -> None:
        found_kind, found = cells(table_of(frame))
        self.assertEqual(found_kind, kind)
        for got, value in zip(found, values, strict=True):
            if value is not None and isinstance(value, dt.datetime | dt.timedelta):
                self.assertAlmostEqual(got, expected(value), delta=1e-11)  # A microsecond.
            else:
                self.assertEqual(got, expected(value))

    def test_every_type_in_batches_and_slices(self) -> None:
        for arrow_type, kind, values in samples():
            chunks = [pa.array(values[a:b], arrow_type) for a, b in ((0, 37), (37, 37), (37, 100))]
            table = pa.table({"x": pa.chunked_array(chunks)})
            with self.subTest(str(arrow_type)):
                self.assert_cells(table, kind, values)
                self.assert_cells(table.slice(11, 70), kind, values[11:81])
                self.assert_cells(table.slice(0, 0), kind, [])
                if arrow_type != pa.date64():  # polars makes a timestamp of it.
                    self.assert_cells(pl.DataFrame(table).slice(11, 70), kind, values[11:81])

    def test_categories_of_polars_and_pandas(self) -> None:
        values = ["b", None, "a", "b"]
        for kind in (pl.Categorical, pl.Enum(["unused", "b", "a"])):
            frame = pl.DataFrame({"x": values}, schema={"x": kind})
            self.assert_cells(frame, TEXT, values)
            self.assertEqual(lib.bcat_table_levels(table_of(frame), c.c_size_t(0)), 2)
        self.assert_cells(
            pd.DataFrame({"x": pd.Categorical([3, 10, None])}), TEXT, ["3", "10", None]
        )
        self.assert_cells(pl.DataFrame({"x": [None, None]}), NUMBER, [None, None])

    def test_long_identifiers_stay_distinct(self) -> None:
        values = [1, 2**53 + 1, -(2**63)]
        batches = pa.chunked_array([values[:1], values[1:]])
        self.assert_cells(pa.table({"x": batches}), TEXT, [str(value) for value in values])

    def test_refusals_name_their_cause(self) -> None:
        def failing() -> Iterator[Any]:
            yield pa.record_batch({"x": [1]})
            raise OSError("the disk is gone")

        for frame, message in [
            (pa.table({"x": [1], "tags": [["a"]]}), 'column "tags"'),
            (pa.table([[1], [2]], names=["x", "x"]), "duplicate column name"),
            (pa.chunked_array([[1]]), "not record batches"),
            (pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), failing()), "is gone"),
        ]:
            self.assertRaisesRegex(ValueError, message, table_of, frame)

    def test_the_producer_gets_its_memory_back(self) -> None:
        gc.collect()
        before = pa.total_allocated_bytes()
        table = table_of(pa.table({"x": range(300_000), "y": ["a", "b"] * 150_000}))
        gc.collect()
        self.assertEqual(pa.total_allocated_bytes(), before)
        self.assertEqual(cells(table, 1)[1][-2:], ["a", "b"])


class Export(unittest.TestCase):
    def test_each_peer_reads_a_table(self) -> None:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.write(
                "kg,colour,came,left\n1.5,\u00c9caille,2016-07-31,1969-12-31 23:59:59.5\n"
                "NA,,,2016-02-01\n-Inf,Black,1969-12-31,\n"
            )
            file.flush()
            table = Table("table_read_csv", file.name.encode())
        columns = {
            "kg": [1.5, None, -math.inf],
            "colour": ["\u00c9caille", None, "Black"],
            "came": [dt.date(2016, 7, 31), None, dt.date(1969, 12, 31)],
            "left": [EPOCH - dt.timedelta(seconds=0.5), dt.datetime(2016, 2, 1), None],
        }
        arrow, polars = pa.table(table), pl.DataFrame(table)
        del table
        arrow.validate(full=True)
        self.assertEqual(arrow.to_pydict(), columns)
        self.assertEqual(polars.to_dict(as_series=False), columns)
        self.assertEqual(arrow.to_pandas()["colour"].isna().tolist(), [False, True, False])

    def test_a_table_of_no_rows_or_no_values(self) -> None:
        for values in ([], [None]):
            table = table_of(pa.table({"x": pa.array(values, pa.string())}))
            pa.table(table).validate(full=True)
            self.assertEqual(pa.table(table).to_pydict(), {"x": values})
            self.assertEqual(pl.DataFrame(table).to_dict(as_series=False), {"x": values})


if __name__ == "__main__":
    unittest.main()
