"""What any editor gets from `regraft lsp`."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest
from editor import Editor, Json, RefusedError

Project = Callable[[dict[str, str]], Path]
Start = Callable[..., Editor]

PRICE = "def total(n):\n    return n * 2\n"
CHECKOUT = 'from price import total\n\nDUE = "é😀", total(1)\n'
SHOP = {"price.py": PRICE, "checkout.py": CHECKOUT}
UNITTEST = {"regraft.toml": '[tests]\ncommand = "python -m unittest -q"\n'}
CARTS = {
    "cart.py": "class Cart:\n    def total(self):\n        return 1\n\n\n"
    "class Page:\n    def total(self):\n        return 2\n",
    "report.py": "from cart import Cart\n\n\ndef show(row):\n    return Cart().total() + row.total()\n\n\n"
    "def count(page):\n    return page.total()\n",
}


def case(body: str, imports: str) -> str:
    return f"import unittest\n\n{imports}\n\n\nclass Case(unittest.TestCase):\n    def test_it(self):\n        {body}\n"


def is_running_tests(message: Json) -> bool:
    return message.get("method") == "$/progress" and bool(re.search(r"Running .*\(", str(message["params"])))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_rename_is_planned_on_unsaved_text_and_writes_nothing(project: Project, start: Start, encoding: str) -> None:
    marked = "\ufefffrom price import total\r\n\r\nprint('😀', total(3))"
    root = project(SHOP | {"marked.py": marked})
    editor = start(root, encoding=encoding, skipTests=True)
    editor.type("checkout.py", "# new\n" + CHECKOUT + "MORE = total(2)\n")
    editor.type("never saved.py", "import price\n\nprice.total(4)\n")

    prepared = editor.request("textDocument/prepareRename", **editor.at("checkout.py", '😀", to|tal'))
    assert prepared == {"range": editor.select("checkout.py", '😀", |total|'), "placeholder": "total"}
    editor.apply(editor.rename("checkout.py", '😀", to|tal', "größe"))

    assert editor.buffers == {
        "checkout.py": ("# new\n" + CHECKOUT + "MORE = total(2)\n").replace("total", "größe"),
        "never saved.py": "import price\n\nprice.größe(4)\n",
        "marked.py": marked[1:].replace("total", "größe"),
        "price.py": PRICE.replace("total", "größe"),
    }
    assert "passes its checks" in editor.verdict()
    assert sorted(file.name for file in root.iterdir()) == ["checkout.py", "marked.py", "price.py"]
    assert (root / "price.py").read_text() == PRICE


def test_the_root_is_found_above_the_workspace_and_named_through_its_link(project: Project, start: Start) -> None:
    root = project({"regraft.toml": "", "price.py": PRICE, "sub/checkout.py": CHECKOUT})
    root.with_name("link").symlink_to(root)
    editor = start(root.with_name("link") / "sub", skipTests=True)
    editor.apply(editor.rename("checkout.py", "|total(1)", "amount"))
    assert editor.buffers["../price.py"] == PRICE.replace("total", "amount")


def test_a_refusal_marks_its_places_until_the_next_edit(project: Project, start: Start) -> None:
    text = "def f():\n    tip = 1\n    tax = 2\n    return tip + tax\n"
    editor = start(project({"a.py": text}))
    with pytest.raises(RefusedError, match="a.py:3:5"):
        editor.rename("a.py", "|tip =", "tax")
    assert editor.select("a.py", "|tax| =") in [mark["range"] for mark in editor.marks["a.py"]]
    with pytest.raises(RefusedError, match="no known definition"):
        editor.request("textDocument/prepareRename", **editor.at("a.py", "|return"))
    with pytest.raises(RefusedError, match="malformed"):
        editor.request("textDocument/rename", position=1)
    editor.type("a.py", "\n" + text)
    editor.until(lambda _: editor.marks["a.py"] == [])


def test_actions_fit_the_cursor_and_say_why_not(project: Project, start: Start) -> None:
    text = "def area(width, height, unit):\n    size = width * height\n    return '%s' % size\n"
    editor = start(
        project({"a.py": text, "b.py": "from a import area\n\narea(1, 2, 'm')\n"}), input=True, skipTests=True
    )
    at_keyword = editor.actions("a.py", "|def")
    assert "variable or a function" in at_keyword["Inline"]["disabled"]["reason"]
    assert editor.actions("a.py", "|def", triggerKind=2) == {}
    moves = editor.actions("a.py", "def |area", only=["refactor.move"])
    assert list(moves) == ["Move `area` to…", "Move `area` to a new file", "Move this file to…"]
    assert "edit" not in moves["Move `area` to a new file"]

    editor.pick("a.py", "|unit", "Remove the parameter `unit`")
    editor.answers = ["height, width", "scale=1", "", "shapes/flat.py"]
    editor.pick("b.py", "|area(1", "Reorder the parameters of `area`…")
    assert [it["params"]["value"] for it in editor.told if it["method"] == "regraft/input"] == ["width, height"]
    editor.pick("a.py", "def |area", "Add a parameter to `area`…")
    editor.pick("a.py", "|size =", "Inline `size`")
    editor.pick("a.py", "def |area", "Move `area` to…")
    assert editor.text("shapes/flat.py") == "def area(height, width, scale=1):\n    return '%s' % (width * height)\n"
    assert editor.text("b.py") == "from shapes.flat import area\n\narea(2, 1)\n"

    stale = editor.actions("shapes/flat.py", "def |area")["Delete `area` if nothing uses it"]
    with pytest.raises(RefusedError, match="still used"):
        editor.request("codeAction/resolve", **stale)
    editor.type("shapes/flat.py", "def other(): ...\n")
    with pytest.raises(RefusedError, match="has changed"):
        editor.request("codeAction/resolve", **stale)


def test_an_extraction_gets_a_free_name_and_waits_for_no_tests(project: Project, start: Start, tmp_path: Path) -> None:
    text = 'def f(a):\n    print("é😀", a + 1)\n    return a * 2\n'
    waits = case(f"while not os.path.exists({str(tmp_path / 'latch')!r}): time.sleep(0.02)", "import os, time")
    editor = start(project(UNITTEST | {"a.py": text, "ruff.toml": "", "test_it.py": waits}))
    assert "whole expression" in editor.actions("a.py", "|a +| 1")["Extract"]["disabled"]["reason"]
    editor.pick("a.py", "|a + 1|", "Extract a variable")
    editor.until(is_running_tests)
    editor.pick("a.py", "a *| 2|", "Extract a constant")
    editor.pick("a.py", "|a * EXTRACTED|", "Extract a function")
    assert '    extracted = a + 1\n    print("é😀", extracted)\n    return extracted2(a)\n' in editor.text("a.py")


def test_parameters_are_grouped_by_two_answers(project: Project, start: Start) -> None:
    editor = start(project({"a.py": "def area(w: int, h: int):\n    return w * h\n\n\narea(1, 2)\n"}), input=True)
    editor.answers = ["w, h", "Size"]
    editor.pick("a.py", "def |area", "Group parameters of `area` in a new type…")
    assert "area(Size(" in editor.text("a.py")


def test_a_transform_is_offered_on_its_line(project: Project, start: Start) -> None:
    editor = start(project({"[id].js": "export function f() {\n  var a = 1;\n  return a;\n}\n"}), skipTests=True)
    assert "Run var_to_const_let on this file" not in editor.actions("[id].js", "|return")
    editor.pick("[id].js", "|var", "Run var_to_const_let on this file")
    assert "const a" in editor.text("[id].js")


def test_a_question_waits_for_the_rename_prompt(project: Project, start: Start) -> None:
    editor = start(project(SHOP), skipTests=True)

    def prompt() -> str:
        return editor.request("textDocument/prepareRename", **editor.at("price.py", "|total"))["placeholder"]

    editor.pick("price.py", "|total", "Move this file to…")
    assert [prompt(), prompt()] == ["price.py", "total"]
    editor.pick("price.py", "|total", "Move this file to…")
    assert prompt() == "price.py"
    editor.apply(editor.rename("price.py", "|total", "cost.py"))
    assert editor.buffers == {"cost.py": PRICE, "checkout.py": CHECKOUT.replace("price", "cost")}


def test_a_folder_that_the_editor_moves_is_followed_and_checked(project: Project, start: Start) -> None:
    files = {
        "shop/__init__.py": "",
        "shop/price.py": "from shop import rate\n\n" + PRICE + "\n\ndef old_fault():\n    return missing\n",
        "shop/rate.py": "",
        "test_it.py": case("assert price.total(1) == 2", "from shop import price"),
    }
    editor = start(project(UNITTEST | files))
    editor.move("shop", "store")
    editor.save_all()
    assert "from store import rate" in editor.text("store/price.py")
    assert "from store import price" in editor.text("test_it.py")
    assert "passes its checks (tests" in editor.verdict()


def test_undecided_sites_need_confirmation_and_the_tests_judge_them(project: Project, start: Start) -> None:
    test = case(
        "assert [f(x) for f, x in [(show, Cart()), (count, Page())]] == [2, 2]",
        "from cart import Cart, Page\nfrom report import count, show",
    )
    editor = start(project(UNITTEST | CARTS | {"test_it.py": test}), confirms=True)
    edit = editor.rename("cart.py", "def |total", "amount")
    assert {site: note["needsConfirmation"] for site, note in edit["changeAnnotations"].items()} == {
        "report.py:5:33": True,
        "report.py:9:17": True,
    }
    editor.apply(edit, accept=False)
    assert editor.text("report.py") == CARTS["report.py"].replace("Cart().total", "Cart().amount")
    assert "passes only as marked" in editor.verdict()
    assert [(mark["range"], mark["message"]) for mark in editor.marks["report.py"]] == [
        (editor.select("report.py", "row.|total|"), "The tests show that this must be `amount`"),
        (editor.select("report.py", "page.|total|"), "The tests show that this must stay as it was"),
    ]


def test_without_confirmation_they_are_listed_and_decided_by_actions(project: Project, start: Start) -> None:
    editor = start(project(CARTS), skipTests=True)
    with pytest.raises(RefusedError, match="2 sites left to decide: report.py:5:33 .* report.py:9:17"):
        editor.rename("cart.py", "def |total", "amount")
    editor.pick("report.py", "row.|total", "Include report.py:5:33")
    assert "1 site left" in editor.message("left to decide")
    editor.pick("cart.py", "def |total", "Exclude report.py:9:17")
    assert editor.text("report.py") == CARTS["report.py"].replace("total", "amount", 2)


def test_a_failing_test_is_marked_until_the_change_is_undone(project: Project, start: Start) -> None:
    root = project(SHOP | {"pytest.ini": "[pytest]\n", "test_it.py": "def test_it():\n    pass\n"})
    editor = start(root)
    editor.type("test_it.py", "import price\n\n\ndef test_it():\n    assert vars(price)['latot'[::-1]]\n")
    editor.apply(editor.rename("price.py", "|total", "amount"))
    editor.save_all()
    assert "fails its checks" in editor.verdict()
    assert [mark["range"]["start"]["line"] for mark in editor.marks["test_it.py"]] == [4]
    editor.type("price.py", PRICE)
    editor.until(lambda _: editor.marks["test_it.py"] == [])


def test_an_edit_can_wait_for_the_tests_be_cancelled_and_go_stale(
    project: Project, start: Start, tmp_path: Path
) -> None:
    latch = tmp_path / "latch"
    wait = f"while not os.path.exists({str(latch)!r}): time.sleep(0.02)"
    test = case(wait, "import os, time\nimport checkout")
    editor = start(project(UNITTEST | SHOP | {"test_it.py": test}), waitForTests=True)

    def rename_until_the_tests_run() -> int:
        number = editor.send("textDocument/rename", **editor.at("price.py", "|total"), newName="amount")
        editor.until(is_running_tests)
        return number

    number = rename_until_the_tests_run()
    editor.notify("$/cancelRequest", id=number)
    with pytest.raises(RefusedError, match="interrupted"):
        editor.answer_to(number)

    number = rename_until_the_tests_run()
    editor.type("new.py", "from price import total\n")
    editor.actions("new.py", "|from")
    latch.touch()
    with pytest.raises(RefusedError, match="new.py now needs other edits"):
        editor.answer_to(number)

    editor.apply(editor.rename("price.py", "|total", "amount"))
    assert editor.text("new.py") == "from price import amount\n"
