"""Real Neovim and Helix, set up by the lines in the manual, each beside TypeScript's own server."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from editor import PATIENCE

TOOLS = Path(os.environ["TOOLS"])
MANUAL = Path(__file__).resolve().parents[4] / "docs/editor.md"

PRICE = "export function total(net: number): number {\n  const rate = 2;\n  return net * rate + 1;\n}\n"
MAIN = 'import { total } from "./price";\n\nconsole.log("é😀", total(1));\n'
CARTS = "export class Cart {\n  sum() {}\n}\nexport class Page {\n  sum() {}\n}\n"
REPORT = (
    'import { Cart } from "./cart";\nexport const show = (a: any, b: any) => [new Cart().sum(), a.sum(), b.sum()];\n'
)


def manual(info: str) -> str:
    [lines] = re.findall(rf"```{info}\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    return lines


def eventually(holds: Callable[[], object], show: Callable[[], object] = str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, show()
        time.sleep(0.05)


@pytest.fixture
def root(project: Callable[[dict[str, str]], Path], tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    folders = [Path(os.environ["REGRAFT_BIN"]).parent, TOOLS / "terminal/bin", TOOLS / "node/node_modules/.bin"]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "home"))
    return project(
        {
            "regraft.toml": "",
            "tsconfig.json": "{}",
            "price.ts": PRICE,
            "main.ts": MAIN,
            "cart.ts": CARTS,
            "report.ts": REPORT,
        }
    )


class Neovim:
    def __init__(self, socket: Path) -> None:
        self.remote = ["nvim", "--server", str(socket)]

    def keys(self, keys: str) -> None:
        subprocess.run([*self.remote, "--remote-send", keys], check=True, timeout=PATIENCE)

    def lua(self, expression: str) -> str:
        command = [*self.remote, "--remote-expr", f"luaeval('{expression}')"]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=PATIENCE).stdout.strip()

    def messages(self) -> str:
        return self.lua('vim.fn.execute("messages")')

    def asks(self, prompt: str, keys: str) -> None:
        eventually(lambda: prompt in self.lua("vim.fn.getcmdprompt()"), self.messages)
        self.keys(keys)

    def pick(self, keys: str, title: str) -> None:
        self.keys(keys + "gra")
        eventually(lambda: "number" in self.lua("vim.fn.getcmdprompt()"), self.messages)
        self.keys(re.findall(rf"(\d+): {title}", self.lua("vim.g.offered"))[0] + "<CR>")

    def holds(self, path: str, text: str) -> None:
        lines = f'table.concat(vim.fn.getbufline(vim.fn.bufnr("{path}$"), 1, "$"), "\\n")'
        eventually(lambda: text in self.lua(lines), lambda: self.lua(lines) + self.messages())

    def edit(self, path: str) -> None:
        self.keys(f":edit {path}<CR>")
        attached = f'vim.fn.expand("%:t") == "{Path(path).name}" and #vim.lsp.get_clients({{bufnr = 0}})'
        eventually(lambda: self.lua(attached) == "2", self.messages)


@pytest.fixture
def neovim(root: Path, tmp_path: Path) -> Iterator[Neovim]:
    socket = tmp_path / "socket"
    (tmp_path / "init.lua").write_text(manual("lua neovim"))
    command = ["nvim", "--headless", "-n", "-u", tmp_path / "init.lua", "--listen", socket]
    beside = ["-S", Path(__file__).with_name("neovim.lua")]
    with subprocess.Popen([*command, *beside], cwd=root, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        try:
            eventually(socket.exists)
            yield Neovim(socket)
        finally:
            child.terminate()


def test_neovim(root: Path, neovim: Neovim) -> None:
    neovim.edit("main.ts")
    neovim.keys("Gototal(2);<Esc>3G0/total<CR>grn")
    neovim.asks("New Name", "<C-U>größe<CR>")
    neovim.holds("main.ts", '"é😀", größe(1));\ngröße(2);')
    neovim.holds("price.ts", "function größe(")
    assert (root / "price.ts").read_text() == PRICE
    eventually(lambda: "Rename total to größe is unproven" in neovim.messages(), neovim.messages)

    neovim.edit("price.ts")
    neovim.keys("/rate<CR>grn")
    neovim.asks("New Name", "<C-U>net<CR>")
    eventually(lambda: "renaming `rate` to `net`" in neovim.lua("vim.inspect(vim.diagnostic.get(0))"), neovim.messages)
    neovim.holds("price.ts", "const rate")

    neovim.pick("3G0fnfnvfe;", "Extract a variable")
    neovim.asks("name", "<C-U>gross<CR>")
    neovim.holds("price.ts", "const gross = net * rate;\n  return gross + 1;")

    neovim.pick("<Esc>gg0", "Move this file")
    neovim.asks("new path", "<C-U>shop/cost.ts<CR>")
    neovim.holds("main.ts", '"./shop/cost"')

    neovim.edit("cart.ts")
    neovim.keys("/sum<CR>grn")
    neovim.asks("New Name", "<C-U>add<CR>")
    neovim.holds("report.ts", "[new Cart().add(), a.add(), b.sum()]")

    neovim.pick("/Page<CR>", "Move `Page` to a new file")
    neovim.holds("page.ts", "class Page")
    neovim.keys(":wall<CR>")
    eventually(lambda: (root / "page.ts").read_text() and "shop/cost" in (root / "main.ts").read_text())
    assert (root / "page.ts").read_text() == "export class Page {\n  sum() {}\n}\n"
    assert "const gross" in (root / "shop/cost.ts").read_text()
    assert not (root / "price.ts").exists()


class Helix:
    def __init__(self, socket: Path) -> None:
        self.socket = socket

    def tmux(self, *args: str) -> str:
        command = ["tmux", "-u", "-f", os.devnull, "-S", str(self.socket), *args]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=PATIENCE).stdout

    def type(self, text: str) -> None:
        # A last `;` would end tmux's command.
        self.tmux("send-keys", "-l", "--", re.sub(";$", r"\\;", text))

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def shows(self, text: str) -> None:
        eventually(lambda: text in self.screen(), self.screen)

    def rename(self, prefill: str, text: str) -> None:
        self.type(" r")
        self.shows(f"rename-to:{prefill}")
        self.type(f"\x15{text}\r")

    def pick(self, title: str) -> None:
        self.type(" a")
        self.shows(title)
        menu = [line for line in self.screen().splitlines() if re.search(r" (Extract|Inline|Move|Run) ", line)]
        self.type("\t" * next(index for index, line in enumerate(menu) if title in line) + "\r")


@pytest.fixture
def helix(root: Path, tmp_path: Path) -> Iterator[Helix]:
    (tmp_path / "home/helix").mkdir(parents=True)
    (tmp_path / "home/helix/languages.toml").write_text(manual("toml helix"))
    helix, log = Helix(tmp_path / "socket"), tmp_path / "log"
    helix.tmux("new-session", "-d", "-x", "250", "-y", "40", "-c", str(root), "hx", "-v", "--log", str(log), "main.ts")
    try:
        eventually(lambda: log.exists() and len(re.findall(r'-> .*"textDocument/didOpen"', log.read_text())) == 2)
        yield helix
    finally:
        helix.tmux("kill-server")


def saved(file: Path) -> str:
    """Helix moves a file aside while it writes it."""
    try:
        return file.read_text()
    except FileNotFoundError:
        return ""


def test_helix(root: Path, helix: Helix) -> None:
    helix.type("geototal(2);")
    helix.shows("total(2);")
    # An Escape that arrives together with the next key is read as Alt.
    helix.type("\x1b")
    helix.shows("NOR")
    helix.type("3gg/total\r")
    helix.rename("total", "größe")
    helix.shows("größe(2);")
    helix.shows("Rename total to größe is unproven")
    assert (root / "price.ts").read_text() == PRICE

    helix.type(":open price.ts\r/rate\r")
    helix.rename("rate", "net")
    helix.shows("renaming `rate` to `net`")

    helix.type("/net . rate\r")
    helix.pick("Extract a variable")
    helix.shows("const extracted = net * rate;")
    helix.type("gg/extracted\r")
    helix.rename("extracted", "gross")
    helix.shows("return gross + 1;")

    helix.type(":move cost.ts\r")
    helix.shows("Move price.ts to cost.ts is unproven")
    helix.type("gg")
    helix.pick("Move this file to")
    helix.shows("Press your rename key")
    helix.rename("cost.ts", "shop/cost.ts")
    helix.shows("Move cost.ts to shop/cost.ts is unproven")

    helix.type(":write-all\r")
    wanted = MAIN.replace("./price", "./shop/cost").replace("total", "größe") + "größe(2);\n"
    eventually(lambda: saved(root / "main.ts") == wanted, lambda: saved(root / "main.ts"))
    eventually(lambda: "const gross" in saved(root / "shop/cost.ts"))
    assert not (root / "price.ts").exists() and not (root / "cost.ts").exists()
