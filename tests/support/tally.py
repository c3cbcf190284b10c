"""Counts the individual tests in a Meson test log, and names those that were skipped.

Where the environment variable BAYESCAT_NO_SKIPS is set, a skipped test fails the run.
"""

import json
import os
import re
import sys

CHECK_TOTALS = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")


def main(log_path: str) -> bool:
    passed = failed = 0
    skipped: list[str] = []
    with open(log_path, encoding="utf-8") as log:
        for program in map(json.loads, log):
            output = program.get("stdout", "")
            named = re.findall(r"^SKIP .*", output, re.MULTILINE)
            skipped += named
            totals = CHECK_TOTALS.search(output)
            # A program that is not a Check suite counts as one test.
            run, failures, errors = map(int, totals.groups()) if totals else (1, 0, 0)
            if program["result"] == "SKIP":
                skipped += [] if named else [f"SKIP {program['name']}"]
                continue
            broken = failures + errors or int(program["result"] != "OK")
            failed += broken
            passed += max(run - broken, 0)
    for line in skipped:
        print(line)
    print(f"{passed} passed, {failed} failed, {len(skipped)} skipped")
    return failed == 0 and not (skipped and os.environ.get("BAYESCAT_NO_SKIPS"))


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
