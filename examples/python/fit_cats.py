"""Fits the Austin cats through ctypes, with no glue: python3 fit_cats.py FILE

The dynamic loader must be able to find libbayescat.so.0, as through LD_LIBRARY_PATH.
"""

import ctypes as c
import sys
from contextlib import ExitStack

GEOMETRIC = 0

lib = c.CDLL("libbayescat.so.0")
lib.bcat_fit_draws.restype = c.c_void_p
lib.bcat_table_rows.restype = c.c_size_t
lib.bcat_table_text.restype = c.c_char_p
lib.bcat_table_numbers.restype = c.POINTER(c.c_double)


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 256))


def call(function: str, *arguments: object) -> None:
    error = Error()
    if lib[f"bcat_{function}"](*arguments, c.byref(error)):
        sys.exit(error.message.decode())


def main(path: str, handles: ExitStack) -> None:
    def new(kind: str, function: str, *arguments: object) -> c.c_void_p:
        handle = c.c_void_p()
        call(function, *arguments, c.byref(handle))
        handles.callback(lib[f"bcat_{kind}_free"], handle)
        return handle

    cats = new("table", "table_read_csv", path.encode())
    roles = new("roles", "roles_new", b"days_to_event", b"out_event", b"Adoption")
    call("roles_set_group", roles, b"color", b"Black")
    data = new("dataset", "dataset_new", cats, roles)
    model = new("model", "model_new", data, GEOMETRIC, None)
    fit = new("fit", "fit_sample", model, c.c_uint64(1), None)
    summary = new("table", "draws_summary", c.c_void_p(lib.bcat_fit_draws(fit)))

    means, sds = (lib.bcat_table_numbers(summary, c.c_size_t(column)) for column in (1, 2))
    for row in range(lib.bcat_table_rows(summary)):
        name = lib.bcat_table_text(summary, c.c_size_t(0), c.c_size_t(row)).decode()
        print(f"{name}: {means[row]:.4f} (sd {sds[row]:.4f})")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] == "--help":
        sys.exit(__doc__)
    with ExitStack() as stack:
        main(sys.argv[1], stack)
