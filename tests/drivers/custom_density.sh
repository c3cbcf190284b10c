#!/usr/bin/env bash
# The example's gradient is right, and its draws can be trusted.
set -euo pipefail

"$1" | grep -c -e '^gradient right, draws trusted$' -e '^shape: mean 1\.' -e '^scale: mean 2' | grep -x 3
