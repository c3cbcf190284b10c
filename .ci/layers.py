"""Prints each include under the given checkout that breaks its layers or closes a circle."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# These stay general, so they know less than their layer would allow.
KEPT_FROM = {
    "nuts": {"schema", "dataset"},
    "apc": {"schema", "dataset", "density", "draws"},
    "simulate": {"density", "draws"},
}


def read_layers(root: Path) -> dict[str, int]:
    """The layer of each folder of lib: its line in the list of lib/meson.build."""
    text = (root / "lib/meson.build").read_text(encoding="utf-8")
    listing = text.split("foreach layer : [")[1].split("\n]")[0]
    layers = enumerate(re.findall(r"\[(.*?)\]", listing, re.S))
    return {folder: rank for rank, line in layers for folder in re.findall(r"'(\w+)'", line)}


def read_includes(root: Path, sources: dict[Path, str]) -> Iterator[tuple[Path, int, Path]]:
    """Each include of the project's own, as its file, its line and the header."""
    for file, text in sources.items():
        for line, words in enumerate(text.splitlines(), 1):
            if name := re.match(r'\s*#\s*include\s*["<]([^">]+)', words):
                folders = (root / file.parent, root / "lib", root / "include", root / "tests")
                paths = ((folder / name[1]).resolve() for folder in folders)
                if header := next((path for path in paths if path.is_file()), None):
                    yield file, line, header.relative_to(root)


def find_owners(sources: dict[Path, str], layers: dict[str, int]) -> dict[Path, str]:
    """The folder of lib that a file is in. A public header belongs to the first that defines one
    of its calls, and to none if it declares none."""
    owners = {file: file.parts[1] for file in sources if file.parts[0] == "lib"}
    definers = {
        call: folder
        for file, folder in owners.items()
        for call in re.findall(r"^\w[^(\n]*\b(bcat_[a-z]\w*)\(", sources[file], re.M)
    }
    for file, text in sources.items():
        calls = re.findall(r"^BCAT_API\b[^(;]*\b(\w+)\(", text, re.M)
        folders = {definers[call] for call in calls if call in definers} & layers.keys()
        if folders:
            owners[file] = min(sorted(folders), key=layers.__getitem__)
    return owners


def find_circles(uses: dict[Path, set[Path]]) -> Iterator[str]:
    while True:
        try:
            TopologicalSorter(uses).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
            uses[circle[0]].remove(circle[1])
            yield "circle: " + " includes ".join(map(str, circle))


def find_faults(root: Path) -> Iterator[str]:
    sources = {
        file.relative_to(root): file.read_text(encoding="utf-8")
        for folder in ("lib", "include", "examples", "tests")
        for file in sorted((root / folder).rglob("*.[ch]"))
    }
    layers = read_layers(root)
    owners = find_owners(sources, layers)
    for folder in sorted(set(owners.values()) - layers.keys()):
        yield f"lib/{folder} is in no layer of lib/meson.build"

    uses: dict[Path, set[Path]] = defaultdict(set)
    for file, line, header in read_includes(root, sources):
        if file.with_suffix("") != header.with_suffix(""):  # x.c and x.h count as one.
            uses[file.with_suffix("")].add(header.with_suffix(""))
        user, used = owners.get(file), owners.get(header, "every folder")
        if file.parts[0] in ("include", "examples") and header.parts[0] == "lib":
            yield f"{file}:{line}: only the public API may be included, not {header}"
        elif (user in layers and user != used) and (
            layers.get(used, len(layers)) >= layers[user] or used in KEPT_FROM.get(user, ())
        ):
            yield f"{file}:{line}: {user} may not include {used}, as in {header}"
    yield from find_circles(uses)


if __name__ == "__main__":
    faults = list(find_faults(Path(sys.argv[1]).resolve()))
    print(*(f"{fault}\n" for fault in faults), sep="", end="")
    sys.exit(bool(faults))
