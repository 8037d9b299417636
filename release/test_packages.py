"""Each package that `packages.py` made is installed outside the checkout, and renames a method of the sample project.

`REGRAFT_PACKAGES` names their folder, if it is not `dist`.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packages import BINARY, ROOT, SYSTEM, VERSION

PACKAGES = Path(os.environ.get("REGRAFT_PACKAGES", ROOT / "dist")).resolve()


def run(program, *args, folder):
    env = os.environ | {"REGRAFT_CACHE_DIR": str(folder / "cache")}
    return subprocess.run([shutil.which(program), *args], cwd=folder, env=env, capture_output=True, text=True)


def from_archive(folder):
    name = f"regraft-{VERSION}-{SYSTEM}"
    shutil.unpack_archive(PACKAGES / (f"{name}.zip" if sys.platform == "win32" else f"{name}.tar.gz"), folder)
    return [folder / name / BINARY]


def from_wheel(folder):
    args = ["install", "--no-index", "--find-links", PACKAGES, "--target", folder / "site", "regraft"]
    assert run(sys.executable, "-m", "pip", *args, folder=folder).returncode == 0
    return [next((folder / "site").rglob(BINARY))]


def from_npm(folder):
    (folder / "package.json").write_text("{}")
    packages = [PACKAGES / f"regraft-{VERSION}.tgz", PACKAGES / f"regraft-{SYSTEM}-{VERSION}.tgz"]
    assert run("npm", "install", "--offline", "--cache", folder / "npm", *packages, folder=folder).returncode == 0
    return ["npx", "--offline", "regraft"]


def from_extension(folder):
    with zipfile.ZipFile(PACKAGES / f"regraft-{VERSION}-{SYSTEM}.vsix") as vsix:
        entry = vsix.getinfo(f"extension/bin/{BINARY}")
        binary = Path(vsix.extract(entry, folder))
    # VS Code gives each file the mode that the archive has for it.
    binary.chmod(entry.external_attr >> 16)
    return [binary]


@pytest.mark.parametrize("install", [from_archive, from_wheel, from_npm, from_extension])
def test_an_installed_package_renames(install, tmp_path):
    command = install(tmp_path)
    shop = shutil.copytree(ROOT / "examples" / "shop", tmp_path / "shop")

    renamed = run(*command, "--json", "-C", shop, "rename", "Cart.total", "amount", folder=tmp_path)
    assert json.loads(renamed.stdout)["status"] == "applied", renamed
    assert "order.amount()" in (shop / "shop" / "report.py").read_text()
    assert run(*command, "-C", shop, "rename", "no_such_name", "other", folder=tmp_path).returncode == 2
