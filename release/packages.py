"""Build what a release ships for this system: a wheel, an archive, two npm packages and a VS Code extension.

maturin builds the binary once, for the wheel, and the other packages take it from there. Nothing is published.
It needs cargo, npm and the tools in `release/requirements.txt`.
"""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LICENCES = ("LICENSE-APACHE", "LICENSE-MIT")
NOTICES = "THIRD-PARTY-NOTICES.txt"
# As Node.js and VS Code name them. `.github/workflows/release.yml` builds each.
SYSTEMS = ("darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64")
SYSTEM = f"{sys.platform}-{'arm64' if platform.machine().lower() in ('aarch64', 'arm64') else 'x64'}"
BINARY = "regraft.exe" if sys.platform == "win32" else "regraft"
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]
DESCRIPTION: str = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["description"]


def run(program: str, *args: str | Path, folder: Path = ROOT) -> None:
    # On Windows, npm is a `.cmd` file, which only a search finds.
    path = shutil.which(program) or sys.exit(f"{program} is not on the PATH; see {Path(__file__).name} for the tools")
    subprocess.run([path, *args], cwd=folder, check=True)


def build_wheel(out: Path, maturin_args: list[str]) -> Path:
    # Zig links against glibc 2.17, whatever this machine has.
    portable = ["--zig", "--compatibility", "manylinux2014"] if sys.platform == "linux" else []
    # maturin takes the licences from beside `pyproject.toml`.
    third_party = ROOT / "LICENSE-THIRD-PARTY"
    third_party.write_text(notices(), "utf-8")
    try:
        run("maturin", "build", "--out", out, *(maturin_args or ["--release", *portable]))
    finally:
        third_party.unlink()
    [wheel] = out.glob("*.whl")
    return wheel


def notices() -> str:
    """The licence files of the crates that the binary is built from. Crates with the same text share it."""
    tree = ["cargo", "tree", "--locked", "--package=regraft", "--edges=normal", "--prefix=none", "--format={p}"]
    linked = {tuple(line.split()[:2]) for line in subprocess.check_output(tree, cwd=ROOT, text=True).splitlines()}
    metadata = json.loads(subprocess.check_output(["cargo", "metadata", "--locked", "--format-version=1"], cwd=ROOT))
    holders: dict[str, list[str]] = {}
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            licences = [it for it in files if it.is_file() and it.name.upper().startswith(("LICEN", "COPY", "NOTICE"))]
            texts = [it.read_text("utf-8", "replace") for it in licences]
            for text in texts or [f"{crate['license']}; see {crate['repository']}"]:
                holders.setdefault(text.strip(), []).append(f"{crate['name']} {crate['version']}")
    return "".join(f"{'=' * 80}\n{', '.join(names)}\n\n{text}\n\n" for text, names in holders.items())


def unpack(wheel: Path, folder: Path) -> None:
    """Puts the wheel's binary into a new `folder`, with the README and the licences."""
    folder.mkdir()
    with zipfile.ZipFile(wheel) as archive:
        (folder / BINARY).write_bytes(archive.read(f"regraft-{VERSION}.data/scripts/{BINARY}"))
        (folder / NOTICES).write_bytes(archive.read(f"regraft-{VERSION}.dist-info/licenses/LICENSE-THIRD-PARTY"))
    (folder / BINARY).chmod(0o755)
    for name in ("README.md", *LICENCES):
        shutil.copy(ROOT / name, folder)


def pack_npm(folder: Path, out: Path, name: str, fields: dict[str, object]) -> None:
    manifest = {"name": name, "version": VERSION, "description": DESCRIPTION, "license": "MIT OR Apache-2.0"}
    (folder / "package.json").write_text(json.dumps(manifest | fields, indent=2) + "\n")
    run("npm", "pack", "--silent", "--pack-destination", out, folder=folder)


def pack_launcher(folder: Path, out: Path) -> None:
    """The package that users name. npm installs the one of its optional dependencies that fits the system."""
    folder.mkdir()
    for name in ("release/npm/regraft.cjs", "README.md", *LICENCES):
        shutil.copy(ROOT / name, folder)
    binaries = {f"regraft-{system}": VERSION for system in SYSTEMS}
    pack_npm(folder, out, "regraft", {"bin": {"regraft": "regraft.cjs"}, "optionalDependencies": binaries})


def pack_extension(binary: Path, out: Path) -> None:
    extension = ROOT / "editors" / "vscode"
    if not (extension / "node_modules").exists():
        run("npm", "ci", "--silent", "--ignore-scripts", folder=extension)
    (extension / "bin").mkdir(exist_ok=True)
    try:
        for file in (binary, binary.with_name(NOTICES)):
            shutil.copy(file, extension / "bin")
        vsix = out / f"regraft-{VERSION}-{SYSTEM}.vsix"
        run("npm", "run", "--silent", "package", "--", "--target", SYSTEM, "--out", vsix, folder=extension)
    finally:
        shutil.rmtree(extension / "bin")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder for the packages")
    parser.add_argument("maturin_args", nargs="*", help="after `--`, replaces the options for a portable release build")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        made, files = Path(temporary, "made"), Path(temporary, f"regraft-{VERSION}-{SYSTEM}")
        unpack(build_wheel(made, args.maturin_args), files)
        shutil.make_archive(
            str(made / files.name), "zip" if sys.platform == "win32" else "gztar", temporary, files.name
        )
        pack_extension(files / BINARY, made)
        os, cpu = SYSTEM.split("-")
        pack_npm(files, made, f"regraft-{SYSTEM}", {"os": [os], "cpu": [cpu], "preferUnplugged": True})
        pack_launcher(Path(temporary, "launcher"), made)
        shutil.copytree(made, args.out, dirs_exist_ok=True)
        print(*sorted(args.out / path.name for path in made.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
