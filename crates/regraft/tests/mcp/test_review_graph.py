import os
import time

import pytest
from client import call, connect

pytestmark = pytest.mark.anyio


async def preview(session, **more):
    return await call(session, "refactor_tool", old_name="total", new_name="amount", **more)


async def test_preview_dry_run_apply_and_replay(shop):
    files = [str(shop / name) for name in ("checkout.py", "price.py", "test_price.py")]
    async with connect(shop) as session:
        reply = await preview(session, max_results=2, repo_root=str(shop))
        plan = reply["refactor_id"]
        assert reply["summary"] == (
            "Rename preview: total -> amount, 5 edit(s), showing 2 of 5. "
            f"Use apply_refactor_tool(refactor_id='{plan}') to apply."
        )
        assert (reply["total"], reply["truncated"], reply["stats"]) == (5, True, {"high": 5, "medium": 0, "low": 0})
        names = {"old": "total", "new": "amount", "old_text": "total", "new_text": "amount"}
        assert reply["edits"][0] == {"file": files[1], "line": 1, "confidence": "high", **names}

        dry = await call(session, "apply_refactor_tool", refactor_id=plan, dry_run=True, max_diff_files=1)
        assert (dry["would_modify"], dry["files_modified"], dry["diffs_total"]) == (files, [], 3)
        assert dry["diffs"][files[0]].startswith(f"--- a/{files[0]}\n+++ b/{files[0]}\n@@")
        assert "def total" in (shop / "price.py").read_text()

        done = await call(session, "apply_refactor_tool", refactor_id=plan)
        assert done == {"status": "ok", "applied": 5, "files_modified": files, "edits_applied": 5}
        again = await call(session, "apply_refactor_tool", refactor_id=plan)
        assert again == {"status": "error", "error": f"Refactor '{plan}' not found or expired."}


async def test_evidence_comes_before_the_id_and_what_stays_undecided_blocks(shop):
    classes = "".join(f"class {name}:\n    def due(self):\n        return 1\n\n\n" for name in ("Cart", "Bill"))
    calls = "".join(f"def {name}(rows):\n    return rows[0].due()\n\n\n" for name in ("tested", "untested"))
    (shop / "cart.py").write_text(f'""":meth:`Cart.due`"""\n{classes}{calls}')
    (shop / "test_cart.py").write_text("import cart\n\n\ndef test_due():\n    assert cart.tested([cart.Cart()])\n")
    async with connect(shop) as session:
        reply = await call(session, "refactor_tool", old_name="Cart.due", new_name="owed")
        rows = [(edit["line"], edit["confidence"]) for edit in reply["edits"]]
        assert rows == [(3, "high"), (1, "medium"), (13, "high"), (17, "low")]
        refusal = await call(session, "apply_refactor_tool", refactor_id=reply["refactor_id"])
    assert (refusal["status"], refusal["undecided"][0]["site"]) == ("error", "cart.py:17:20")
    assert "`apply`" in refusal["next"]


async def test_an_id_expires(shop):
    async with connect(shop) as session:
        plan = (await preview(session))["refactor_id"]
        [stored] = shop.parent.glob(f"cache/projects/*/previews/{plan}.json")
        os.utime(stored, (time.time() - 601,) * 2)
        assert "not found or expired" in (await call(session, "apply_refactor_tool", refactor_id=plan))["error"]


async def test_applying_runs_the_gates(shop):
    (shop / "test_late.py").write_text("import price\n\n\ndef test_late():\n    getattr(price, 'latot'[::-1])\n")
    async with connect(shop) as session:
        reply = await call(session, "apply_refactor_tool", refactor_id=(await preview(session))["refactor_id"])
    assert reply["status"] == "error"
    assert "test_late" in reply["error"]
    assert "def total" in (shop / "price.py").read_text()


async def test_dead_code_and_suggestions(shop):
    (shop / "main.py").write_text("def _unused():\n    pass\n\n\nclass _Idle:\n    pass\n")
    async with connect(shop) as session:
        dead = await call(session, "refactor_tool", mode="dead_code", kind="Function", detail_level="minimal")
        suggested = await call(session, "refactor_tool", mode="suggest")
        elsewhere = await call(session, "refactor_tool", mode="dead_code", file_pattern="no%where")
    assert dead["dead_code"] == [{"name": "_unused", "kind": "Function", "relative_path": "main.py", "line": 1}]
    assert "Remove unused class '_Idle'" in [row["description"] for row in suggested["suggestions"]]
    assert elsewhere["summary"] == "Found 0 dead code symbol(s)."


async def test_errors_have_the_shapes_that_clients_expect(shop):
    (shop / "other.py").write_text("def total():\n    pass\n")
    async with connect(shop) as session:
        assert "other.py::total" in (await preview(session))["error"]
        assert (await call(session, "refactor_tool", old_name="nope", new_name="x"))["status"] == "not_found"
        assert (await call(session, "refactor_tool"))["error"] == "rename mode requires both old_name and new_name."
        assert (await call(session, "refactor_tool", mode="x"))["error"].startswith("Invalid mode 'x'")
        for arguments, text in [
            ({"max_results": 0}, "max_results must be an integer greater than or equal to 1"),
            ({"repo_root": str(shop / "missing")}, "repo_root is not an existing directory"),
            ({"surprise": 1}, "surprise"),
        ]:
            result = await session.call_tool("refactor_tool", arguments)
            assert result.isError
            assert text in result.content[0].text
