"""Projects of a chosen size. Each generator writes one and gives the arguments of a rename in it."""

from collections.abc import Callable
from pathlib import Path

ITEMS = 20


def _write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def _modules(pattern: str, users: int, bystanders: int, use: str, item: str) -> dict[str, str]:
    filler = "".join(item.replace("N", str(number)) for number in range(ITEMS))
    return {pattern.replace("N", str(number)): use * (number < users) + filler for number in range(users + bystanders)}


def python(root: Path, users: int, bystanders: int) -> list[str]:
    use = "from app.price import total\n\nDUE = total(1)\n"
    files = _modules("app/mN.py", users, bystanders, use, "\n\ndef fN(x):\n    return x + N\n")
    _write(root, files | {"app/__init__.py": "", "app/price.py": "def total(x):\n    return x\n"})
    return ["rename", "app/price.py::total", "amount"]


def typescript(root: Path, users: int, bystanders: int) -> list[str]:
    use = 'import { total } from "./price";\nexport const due = total(1);\n'
    files = _modules("src/mN.ts", users, bystanders, use, "export const fN = (x: number) => x + N;\n")
    _write(root, files | {"tsconfig.json": "{}\n", "src/price.ts": "export const total = (x: number) => x;\n"})
    return ["rename", "src/price.ts::total", "amount"]


def rust(root: Path, users: int, bystanders: int) -> list[str]:
    use = "pub fn due() -> u32 {\n    crate::total(1)\n}\n"
    files = _modules("src/mN.rs", users, bystanders, use, "pub fn fN(x: u32) -> u32 {\n    x + N\n}\n")
    modules = "".join(f"pub mod m{number};\n" for number in range(len(files)))
    manifest = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n'
    _write(root, files | {"Cargo.toml": manifest, "src/lib.rs": modules + "pub fn total(x: u32) -> u32 {\n    x\n}\n"})
    return ["rename", "src/lib.rs::total", "amount"]


def specs(root: Path, users: int, bystanders: int) -> list[str]:
    use = "See spec://com.acme/app/price#total.\n\n"
    files = _modules("spec/dN.md", users, bystanders, use, "## Part N {#part-N}\n\nText.\n\n")
    _write(root, files | {"specmap.toml": 'namespace = "com.acme/app"\n', "spec/price.md": "# Total {#total}\n"})
    return ["spec", "rename-address", "spec://com.acme/app/price#total", "spec://com.acme/app/price#amount"]


GENERATORS: dict[str, Callable[[Path, int, int], list[str]]] = {
    "Python": python,
    "TypeScript": typescript,
    "Rust": rust,
    "specs": specs,
}


def _operations(price: str, suffix: str, parameter: str) -> list[list[str]]:
    total, other = f"{price}{suffix}::total", f"{price}_list{suffix}"
    return [
        ["rename", total, "amount"],
        ["move", total, other],
        ["move-file", f"{price}{suffix}", other],
        ["change-signature", total, "--add", parameter, "--value", "2"],
        ["inline", total],
    ]


# What can be done to the projects of the generators, with an edit in each file that spells the name.
OPERATIONS = {
    "Python": _operations("app/price", ".py", "y"),
    "TypeScript": _operations("src/price", ".ts", "y: number"),
}


def one_file(language: str, root: Path, uses: int) -> None:
    """The same projects, with all the uses in the file of the definition."""
    GENERATORS[language](root, 0, 0)
    path, use = {
        "Python": ("app/price.py", "\n\ndef fN(x):\n    return total(x)\n"),
        "TypeScript": ("src/price.ts", "export const fN = (x: number) => total(x);\n"),
    }[language]
    _write(root, {path: (root / path).read_text() + "".join(use.replace("N", str(number)) for number in range(uses))})
