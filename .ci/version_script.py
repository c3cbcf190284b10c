"""Prints the version script for the public headers given: a node per @since tag."""

import re
import sys
from pathlib import Path

DECLARATION = re.compile(r"(/\*\*(?:(?!\*/).)*\*/\s*)?^BCAT_API\b[^(;]*\b(\w+)\(", re.S | re.M)


def main(headers: list[str]) -> None:
    releases: dict[tuple[int, int], list[str]] = {}
    for header in headers:
        for comment, name in DECLARATION.findall(Path(header).read_text(encoding="utf-8")):
            since = re.search(r"@since (\d+)\.(\d+)", comment)
            if not since:
                sys.exit(f"{header}: {name} has no @since tag")
            releases.setdefault((int(since[1]), int(since[2])), []).append(name)

    print("/* Written by `.ci/abi --update` from the @since tags of the public headers. */")
    previous = ""
    for (major, minor), names in sorted(releases.items()):
        node = f"BAYESCAT_{major}.{minor}"
        print(f"{node} {{\nglobal:", *(f"    {name};" for name in sorted(names)), sep="\n")
        print(f"}} {previous};" if previous else "local:\n    *;\n};")
        previous = node


if __name__ == "__main__":
    main(sys.argv[1:])
