"""How the time of a fit grows with the number of its pieces."""

from harness import PROGRAMS, figures_of, print_table, reference_file

BREAKS = (25, 62, 125, 250)
MODELS = ("colour", "colour and age")


def cell(model: int, breaks: int) -> str:
    figures = figures_of(PROGRAMS / "pieces", reference_file("austin_cats.csv"), breaks, model)
    return f"{figures['seconds']:.2g} s ({figures['ess']:,.0f})"


if __name__ == "__main__":
    print_table(
        ["inputs", *(f"{count} breaks" for count in BREAKS)],
        ([name, *(cell(model, count) for count in BREAKS)] for model, name in enumerate(MODELS)),
    )
