"""Fail unless every crate that Regraft depends on can be used under a permissive licence."""

import json
import subprocess
import sys
from typing import Any

from license_expression import AND, OR, Licensing

PERMISSIVE = {
    "0BSD",
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unicode-DFS-2016",
    "Unlicense",
    "Zlib",
}
# ty brings it in. Its copyleft covers only its own files, which we do not change.
BY_NAME = {("colored", "MPL-2.0")}


def is_permissive(expression: Any) -> bool:
    if isinstance(expression, AND):
        return all(map(is_permissive, expression.args))
    if isinstance(expression, OR):
        return any(map(is_permissive, expression.args))
    return str(expression) in PERMISSIVE


def main() -> int:
    metadata = subprocess.check_output(["cargo", "metadata", "--locked", "--format-version=1"])
    crates = {(crate["name"], crate["license"] or "unknown") for crate in json.loads(metadata)["packages"]}
    # Older manifests write `/` for OR.
    others = [
        crate for crate in crates - BY_NAME if not is_permissive(Licensing().parse(crate[1].replace("/", " OR ")))
    ]
    for name, licence in sorted(others):
        print(f"{name} is under {licence}, which is not on the list of permissive licences")
    print(f"licences: {len(crates) - len(others)} of {len(crates)} crates are allowed")
    return 1 if others else 0


if __name__ == "__main__":
    sys.exit(main())
