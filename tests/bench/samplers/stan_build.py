"""Compiles the Stan programs, once each."""

from pathlib import Path

from harness import CACHE, output_of

SOURCES = Path(__file__).parent / "stan"
PREFIX = CACHE / "cmdstan"
CMDSTAN = PREFIX / "bin" / "cmdstan"
OUT = CACHE / "stan"


def build(program: str) -> None:
    """Makes OUT/program for CmdStan, and OUT/program.so for the other samplers."""
    text = (SOURCES / f"{program}.stan").read_text()
    text = "functions { void count_gradient(); }\n" + text
    text = text.replace("\nmodel {", "\nmodel { count_gradient();")
    source, library = OUT / f"{program}.stan", OUT / f"{program}.so"
    if library.exists() and source.read_text() == text:
        return
    OUT.mkdir(exist_ok=True)
    library.unlink(missing_ok=True)
    source.write_text(text)
    make = ["make", "-C", CMDSTAN, "-f", SOURCES / "programs.mk", "-f", "makefile", f"OUT={OUT}"]
    output_of("micromamba", "run", "--prefix", PREFIX, *make, OUT / program, library)
