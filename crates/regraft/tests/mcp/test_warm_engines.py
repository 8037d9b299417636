"""Language servers stay running between calls, and must answer for the files as they are now.

Each project calls `total` on values whose types come from different kinds of file. Each file in turn is changed from
giving a `Cart` to giving a `Page`, and one call must then stop being a reference of `Cart.total`.
"""

import pytest
from client import call, connect

pytestmark = pytest.mark.anyio

MANIFEST = '[package]\nname = "{}"\nversion = "0.0.0"\nedition = "2021"\n'


async def check(folder, monkeypatch, files, changes):
    monkeypatch.setenv("REGRAFT_CACHE_DIR", str(folder / "cache"))
    root = folder.resolve() / "app"
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    async with connect(root) as session:

        async def calls():
            reply = await call(session, "references", target="Cart.total")
            return reply["page"]["totals"]["references"] - 1

        counts = [await calls(), await calls()]
        for path, old, new in changes:
            (root / path).write_text(files[path].replace(old, new))
            counts.append(await calls())
    assert counts == [len(changes), *range(len(changes), -1, -1)]


async def test_typescript(tmp_path, monkeypatch):
    choice = "export type Choice<A, B> = A;\n"
    modules = ["./saved", "./ignored", "installed", "mapped"]
    uses = [f'(0 as unknown as import("{module}").Choice<Cart, Page>).total();\n' for module in modules]
    files = {
        ".gitignore": "ignored.ts\n",
        "tsconfig.json": '{"compilerOptions": {"paths": {"mapped": ["./first.ts"]}}}',
        "main.ts": "export class Cart { total() {} }\nexport class Page { total() {} }\n" + "".join(uses),
        "saved.ts": choice,
        "ignored.ts": choice,
        "node_modules/installed/index.d.ts": choice,
        "first.ts": choice,
        "second.ts": choice.replace("= A", "= B"),
    }
    changes = [(path, "= A", "= B") for path in ["saved.ts", "ignored.ts", "node_modules/installed/index.d.ts"]]
    await check(tmp_path, monkeypatch, files, [*changes, ("tsconfig.json", "first", "second")])


async def test_rust(tmp_path, monkeypatch):
    choice = "pub fn choose<A, B>(a: A, b: B) -> A { loop {} }\n"
    types = [f"pub struct {name};\nimpl {name} {{ pub fn total(&self) {{}} }}\n" for name in ["Cart", "Page"]]
    uses = [f"{module}::choose(Cart, Page).total();\n" for module in ["saved", "ignored", "near", "built"]]
    modules = 'mod saved;\nmod ignored;\nmod built { include!(concat!(env!("OUT_DIR"), "/made.rs")); }\n'
    script = 'fn main() { std::fs::copy("made.txt", std::env::var("OUT_DIR").unwrap() + "/made.rs").unwrap(); }\n'
    files = {
        ".gitignore": "ignored.rs\n",
        "Cargo.toml": MANIFEST.format("app") + '[dependencies]\nnear = { path = "../near" }\n',
        "build.rs": script,
        "made.txt": choice,
        "src/lib.rs": modules + "".join(types) + "pub fn run() {\n" + "".join(uses) + "}\n",
        "src/saved.rs": choice,
        "src/ignored.rs": choice,
        "../near/Cargo.toml": MANIFEST.format("near"),
        "../near/src/lib.rs": choice,
    }
    changes = [(path, "-> A", "-> B") for path in ["src/saved.rs", "src/ignored.rs", "../near/src/lib.rs", "made.txt"]]
    await check(tmp_path, monkeypatch, files, changes)
