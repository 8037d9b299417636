"""Published projects, fetched from their registries and set up as their developers would have them."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Language = Literal["python", "js", "rust"]

HOME = Path(os.environ.get("REGRAFT_BENCH_DIR", Path.home() / ".cache" / "regraft-bench"))
GIT = "git -c user.name=bench -c user.email=bench@example.invalid -c commit.gpgsign=false"
PYTEST = "python -m pytest -q -x"
CARGO_TEST = "cargo test --offline"


@dataclass(frozen=True)
class Project:
    language: Language
    package: str
    test: str = "true"
    needs: tuple[str, ...] = ()
    prepare: str = "true"

    @property
    def name(self) -> str:
        return self.package.replace("==", "@").rsplit("@", 1)[0].replace("/", "-")

    @property
    def root(self) -> Path:
        return HOME / self.name / "project"

    @property
    def env(self) -> dict[str, str]:
        unset = ("PYTHONDONTWRITEBYTECODE", "CARGO_TARGET_DIR")
        env = {name: value for name, value in os.environ.items() if name not in unset} | {"NO_COLOR": "1"}
        if self.language == "python":
            venv = self.root.with_name("venv")
            env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv / 'bin'}{os.pathsep}{env['PATH']}"}
        return env

    def shell(self, command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, shell=True, cwd=self.root, env=self.env, capture_output=True, text=True)

    def must(self, command: str) -> str:
        done = self.shell(command)
        if done.returncode:
            raise RuntimeError(f"{self.name}: {command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def reset(self) -> None:
        """Fetch the project if need be, and take back every change."""
        if not (self.root / ".git").exists():
            self._fetch()
        self.must("git reset -q --hard && git clean -qffd && rm -rf .regraft")

    def _fetch(self) -> None:
        shutil.rmtree(self.root.parent, ignore_errors=True)
        self.root.mkdir(parents=True)
        crate = f"${{CARGO_HOME:-$HOME/.cargo}}/registry/cache/*/{self.package.replace('@', '-')}.crate"
        download = {
            "python": f"{sys.executable} -m pip download -q --no-deps --no-binary {self.name} {self.package}",
            "js": f"npm pack --silent {self.package}",
            "rust": f"cargo info -q {self.package} && cp {crate} crate.tgz",
        }
        install = {
            "python": f"{sys.executable} -m venv ../venv && ../venv/bin/pip install -q -e . {' '.join(self.needs)}",
            "js": f"npm install -DE --silent --ignore-scripts --no-audit {' '.join(self.needs)}",
            "rust": "cargo fetch -q",
        }
        self.must(
            f"cd .. && {download[self.language]} && tar xzf *.*gz -C project --strip-components=1 --no-same-owner"
        )
        self.must(f"{self.prepare} && {install[self.language]}")
        self.must(r"printf '\n__pycache__/\n*.egg-info/\n.pytest_cache/\nnode_modules/\ntarget/\n' >> .gitignore")
        self.must(f"git init -q && git add -A && {GIT} commit -qm published")


DJANGO = Project("python", "django==5.2.20")
JINJA = Project("python", "jinja2==3.1.6", PYTEST, ("pytest==9.2.0", "trio"))
# Its benchmark alone would compile criterion for every check.
NO_BENCHES = r"rm -rf benches && sed -i -e '/^\[\[bench\]\]/,/^$/d' -e '/^\[target.*criterion\]/,/^$/d' Cargo.toml"
SEMVER = Project("rust", "semver@1.0.28", CARGO_TEST, prepare=NO_BENCHES)
EFFECT = Project(
    "js",
    "effect@3.22.6",
    needs=("@types/node@20.19.0",),
    prepare="npm pkg delete devDependencies scripts && npm pkg set type=module"
    " && find . -mindepth 1 -maxdepth 1 ! -name src ! -name package.json -exec rm -rf {} +"
    """ && echo '{"compilerOptions": {"strict": true, "target": "es2022", "module": "nodenext", "noEmit": true},"""
    """ "include": ["src"]}' > tsconfig.json""",
)

NODE_TEST = "npm pkg delete devDependencies scripts && npm pkg set scripts.test='node --test test/*.test.js'"
SKIP_RED_TEST = """sed -i "s/^test('read cookie'/test.skip('read cookie'/" test/index.test.js"""
LIGHT_MY_REQUEST_NEEDS = (
    "cookie@1.0.2",
    "end-of-stream@1.4.4",
    "express@4.19.2",
    "form-auto-content@3.2.1",
    "form-data@4.0.0",
    "formdata-node@6.0.3",
    "multer@1.4.5-lts.1",
    "undici@6.21.0",
)
FORM_CORE = (
    "npm pkg delete devDependencies scripts && npm pkg set scripts.test='vitest run' && rm -rf dist"
    """ && echo '{"compilerOptions": {"strict": true, "target": "es2022", "moduleResolution": "bundler","""
    """ "module": "esnext", "skipLibCheck": true, "noEmit": true, "types": []}, "include": ["src"]}' > tsconfig.json"""
)

SWEPT = [
    Project("python", "sqlparse==0.5.3", PYTEST, ("pytest==9.2.0",)),
    Project("python", "h11==0.16.0", PYTEST, ("pytest==9.2.0",)),
    Project("python", "voluptuous==0.15.2", PYTEST, ("pytest==9.2.0",)),
    Project("python", "itsdangerous==2.2.0", PYTEST, ("pytest==9.2.0", "freezegun")),
    Project("python", "tinydb==4.8.2", PYTEST, ("pytest==9.2.0", "pyyaml")),
    Project("js", "@tanstack/form-core@0.19.5", "npm test", ("vitest@3.2.4", "typescript@7.1.2"), FORM_CORE),
    Project("js", "light-my-request@6.6.0", "npm test", LIGHT_MY_REQUEST_NEEDS, f"{NODE_TEST} && {SKIP_RED_TEST}"),
    Project("js", "json-schema-ref-resolver@2.0.1", "npm test", prepare=NODE_TEST),
    Project("rust", "getopts@0.2.24", CARGO_TEST),
    Project("rust", "rustc-demangle@0.1.27", CARGO_TEST),
    Project("rust", "strsim@0.11.1", CARGO_TEST),
]

NO_TOOLS = "npm pkg delete devDependencies scripts"
OLD = [
    Project("python", "cssselect==1.2.0", PYTEST, ("pytest==9.2.0", "lxml")),
    Project("python", "tomlkit==0.7.0", PYTEST, ("pytest==9.2.0", "pyyaml")),
    Project("python", "marshmallow==3.10.0", PYTEST, ("pytest==9.2.0", "pytz", "simplejson", "'setuptools<80'")),
    Project("js", "minimist@1.2.5", "npx tape test/*.js", ("tape@4.17.0",), NO_TOOLS),
    Project(
        "js",
        "qs@6.5.2",
        "node test",
        ("tape@4.17.0", "iconv-lite@0.4.24", "safer-buffer@2.1.2"),
        f"{NO_TOOLS} && rm -r dist",
    ),
    Project("js", "url@0.11.0", "npx mocha --ui qunit test.js", ("mocha@10.8.2",), NO_TOOLS),
]

FEWER_ROUNDS = (
    r"""sed -i -E 's/"_", range\((10_000|1000)\)/"_", range(1)/'"""
    " tests/test_stream_lifecycle.py tests/test_utils/test_echo_via_pager.py"
)
CLICK = Project("python", "click==8.5.1", PYTEST, ("pytest==9.2.0",), FEWER_ROUNDS)
BYTES = Project("rust", "bytes@1.12.2", f"{CARGO_TEST} && cargo check --offline --features serde")
ZOD_SETTINGS = shlex.quote(str(Path(__file__).resolve().with_name("zod")))
ZOD = Project(
    "js",
    "zod@3.25.76",
    "npx tsc -p . && npx vitest run",
    (
        "typescript@7.1.2",
        "vitest@3.2.4",
        "@types/node@20.19.0",
        "recheck@4.5.0",
        "@web-std/file@3.0.3",
        "@standard-schema/spec@1.0.0",
    ),
    f"{NO_TOOLS} && rm -rf index.* v3 v4 v4-mini && cp {ZOD_SETTINGS}/* .",
)
