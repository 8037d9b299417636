import asyncio
import json
import os

import pytest
from client import call, connect
from mcp import McpError, types

pytestmark = pytest.mark.anyio


def rename(to="amount"):
    return [{"op": "rename-symbol", "target": "price.py::total", "to": to}]


def patch(body):
    diff = f"--- a/price.py\n+++ b/price.py\n@@ -2 +2 @@\n-    return n * 2\n+    {body}"
    return [{"op": "patch", "diff": diff}]


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


async def test_one_call_makes_a_change_with_progress_and_another_undoes_it(shop):
    steps = []

    async def progress(_done, _total, message):
        steps.append(message)

    async with connect(shop) as session:
        result = await session.call_tool("refactor", {"operations": rename()}, progress_callback=progress)
        assert [gate["result"] for gate in result.structuredContent["gates"]] == ["pass"] * 3
        assert "def amount" in (shop / "price.py").read_text()
        assert "Checking tests" in steps
        assert len(result.content[0].text) + len(compact(result.structuredContent)) < 1200
        assert (await call(session, "undo"))["status"] == "applied"
        assert "def total" in (shop / "price.py").read_text()


async def test_tools_are_annotated_and_know_every_operation(shop):
    async with connect(shop) as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
    writers = {name for name, tool in tools.items() if tool.annotations.destructiveHint}
    assert writers == {"refactor", "apply", "undo", "apply_refactor_tool"}
    assert all(tool.annotations.readOnlyHint for name, tool in tools.items() if name not in writers)
    assert "move-file" in str(tools["refactor"].inputSchema)
    assert tools["preview"].inputSchema["properties"]["operations"]["description"] == "As in `refactor`."
    assert "skip_tests" not in tools["apply"].inputSchema["properties"]


async def test_the_tool_list_is_small(shop):
    async with connect(shop, "--allow-commands", "--allow-skip-tests") as session:
        listed = (await session.list_tools()).model_dump(mode="json", exclude_none=True)
    assert len(compact(listed)) < 12_000
    assert "rename-symbol: target to mentions!? with[]?" in str(listed)


async def test_a_later_page_never_acts_again(shop):
    for number in range(12):
        (shop / f"user{number}.py").write_text("from price import total\n")
    second = [{"op": "rename-symbol", "target": "checkout.py:3:DUE", "to": "OWED"}]
    async with connect(shop, "--allow-skip-tests") as session:
        assert (await call(session, "undo", offset=10))["status"] == "invalid"
        await call(session, "refactor", operations=second, skip_tests=True)
        for tool, arguments in [("refactor", {"operations": rename(), "skip_tests": True}), ("undo", {})]:
            first = await call(session, tool, **arguments)
            rest = await call(session, tool, **arguments, offset=first["page"]["next_offset"], detail=True)
            assert (rest["status"], len(first["plan"]["files"]), len(rest["plan"]["files"])) == ("applied", 10, 5)
            assert "diff" in rest["plan"]["files"][0]
        assert len((await call(session, "history"))["history"]) == 3
    assert "OWED = total(1)" in (shop / "checkout.py").read_text()


async def test_a_wrong_argument_gets_a_structured_error(shop):
    async with connect(shop) as session:
        for arguments, message, hint in [
            ({"operation": rename()}, "unknown argument `operation`", "operations, include"),
            ({"operations": rename(), "timeout": "long"}, "`timeout`: invalid type", "timeout"),
            ({"operations": rename(), "limit": -1}, "`limit`: invalid value", "offset"),
            ({"operations": [{"op": "rename-symbol"}]}, "missing field `target`", "to: The new name."),
            ({"operations": [{"op": "shuffle"}]}, "there are rename-symbol", "operations"),
        ]:
            error = (await call(session, "refactor", **arguments))["error"]
            assert error["code"] == "usage" and message in error["message"] and hint in error["hint"], error


async def test_hints_name_arguments_and_not_flags(shop):
    (shop / "test_red.py").write_text("def test_red():\n    assert False\n")
    async with connect(shop) as session:
        result = await session.call_tool("refactor", {"operations": rename()})
        assert "`allow_failing_baseline`" in result.content[0].text
        assert "--" not in result.structuredContent["error"]["hint"]
        assert "the `history` tool" in (await call(session, "undo"))["error"]["hint"]


async def test_a_gate_failure_names_the_test_and_the_next_call(shop):
    async with connect(shop) as session:
        result = await session.call_tool("refactor", {"operations": patch("return n * 3")})
    assert result.isError
    assert result.structuredContent["gates"][2]["problems"][0]["test"] == "test_price.py::test_total"
    assert "`refactor`" in result.structuredContent["next"]
    assert "n * 2" in (shop / "price.py").read_text()


async def test_of_two_conflicting_applies_one_wins(shop):
    async with connect(shop) as session:
        previews = await asyncio.gather(*(call(session, "preview", operations=rename(to)) for to in ("left", "right")))
        assert [{edit["new"] for edit in reply["plan"]["edits"]} for reply in previews] == [{"left"}, {"right"}]
        replies = await asyncio.gather(*(call(session, "apply", id=reply["plan"]["id"]) for reply in previews))
    assert sorted(reply.get("error", {}).get("code", "won") for reply in replies) == ["stale", "won"]


async def test_replies_are_paged_and_see_files_saved_between_calls(shop):
    async with connect(shop) as session:
        assert (await call(session, "references", target="total"))["page"]["totals"]["references"] == 5
        (shop / "many.py").write_text("import price\n" + "price.total(1)\n" * 40)
        first = await call(session, "preview", operations=rename())
        rest = await call(session, "preview", id=first["plan"]["id"], offset=first["page"]["next_offset"])
    assert first["page"]["totals"]["plan.edits"] == 45
    assert (len(first["plan"]["edits"]), len(rest["plan"]["edits"]), rest["page"]["next_offset"]) == (25, 20, None)


async def test_a_caller_needs_the_starters_leave(shop):
    config = [{"op": "patch", "diff": "--- /dev/null\n+++ b/regraft.toml\n@@ -0,0 +1 @@\n+tests.command = 'true'\n"}]
    (shop / "out").symlink_to(shop.parent)
    (shop / ".git").mkdir()
    async with connect(shop) as session:
        for arguments, code in [
            ({"operations": rename(), "skip_tests": True}, "not-allowed"),
            ({"operations": rename(), "test_cmd": "true"}, "not-allowed"),
            ({"operations": rename(), "root": str(shop.parent)}, "outside-root"),
            ({"operations": rename(), "root": "out"}, "outside-root"),
            ({"operations": rename(), "root": ".git"}, "outside-root"),
            ({"operations": config}, "protected-config"),
            ({"operations": [{"op": "move-file", "from": "pytest.ini", "to": "regraft.toml"}]}, "protected-config"),
        ]:
            reply = await call(session, "refactor", **arguments)
            assert (reply["status"], reply["error"]["code"]) == ("refused", code)
    async with connect(shop, "--allow-skip-tests") as session:
        assert (await call(session, "refactor", operations=rename(), skip_tests=True))["status"] == "applied"


async def test_flags_allow_another_root_and_a_command(shop):
    elsewhere = shop.with_name("elsewhere")
    elsewhere.mkdir()
    async with connect(elsewhere, "--root", str(shop), "--allow-commands") as session:
        for command, status in [("echo noise; test -f price.py", "verified"), (" ", "invalid")]:
            reply = await call(session, "check", operations=rename(), root=str(shop), test_cmd=command)
            assert reply["status"] == status


async def test_a_reply_keeps_to_its_size_whatever_is_asked_for(shop):
    for number in range(12):
        (shop / f"many{number}.py").write_text("import price\n" + f"price.total({'1' * 100})\n" * 100)
    async with connect(shop) as session:
        result = await session.call_tool("preview", {"operations": rename(), "limit": 10**9})
    page = result.structuredContent["page"]
    assert len(compact(result.structuredContent)) <= 80_000
    assert len(result.content[0].text) < 500
    assert (page["totals"]["plan.files"], page["next_offset"]) == (15, page["limit"])


async def test_the_graph_is_read(shop):
    (shop / "main.py").write_text("def _unused():\n    pass\n")
    async with connect(shop) as session:
        assert (await call(session, "impact", target="total"))["tests"] == ["test_price.py::test_total"]
        assert "main.py::_unused" in [row["target"] for row in (await call(session, "dead_code"))["dead"]]


async def test_cancelling_ends_the_tests_and_writes_nothing(shop):
    started = shop.parent / "pids/test"
    started.parent.mkdir()
    (shop / "regraft.toml").write_text(f"[tests]\nwritable = [{str(started.parent)!r}]\n")
    body = f"import os, time; print(os.getpid(), file=open({str(started)!r}, 'w'), flush=True); time.sleep(60)"
    async with connect(shop) as session:
        # The SDK numbers its requests from 0, and `initialize` was the first.
        work = asyncio.create_task(session.call_tool("refactor", {"operations": patch(body)}))
        async with asyncio.timeout(120):
            while not (started.exists() and started.read_text()):
                await asyncio.sleep(0.05)
        cancel = types.CancelledNotification(params=types.CancelledNotificationParams(requestId=1))
        await session.send_notification(types.ClientNotification(cancel))
        with pytest.raises(ProcessLookupError):
            for _ in range(600):
                os.kill(int(started.read_text()), 0)
                await asyncio.sleep(0.05)
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)
        assert (await call(session, "history"))["history"] == []
        with pytest.raises(McpError):
            await session.call_tool("no_such_tool", {})
    assert "n * 2" in (shop / "price.py").read_text()


async def test_specs_are_refactored_and_read(shop):
    (shop / "specmap.toml").write_text('namespace = "shop"\n')
    (shop / "spec").mkdir()
    (shop / "spec/rules.md").write_text("# Rules {#root}\n\nSee spec://shop/rules#pay.\n\n## Pay {#pay}\n")
    operation = {"op": "rename-address", "from": "spec://shop/rules#pay", "to": "spec://shop/rules#charge"}
    async with connect(shop) as session:
        assert (await call(session, "refactor", operations=[operation]))["status"] == "applied"
        assert len((await call(session, "spec_explain", subject="spec://shop/rules#charge"))["edges"]) == 1
        assert (await call(session, "spec_check"))["faults"] == []


async def test_a_warm_server_previews_what_a_new_one_would(shop):
    saves = [
        ("checkout.py", "from price import total\n\nDUE = round(1)\n"),
        ("deep/er/new.py", "import price\n\nprice.total(3)\n"),
        (".gitignore", "nothing\n"),
        (".gitignore", "deep\n"),
        ("price.py", "\n\ndef total(n):\n    return n * 2\n"),
    ]
    async with connect(shop) as warm:
        for name, text in saves:
            # A server keeps only files that have been at rest for a moment.
            await asyncio.sleep(0.1)
            await call(warm, "preview", operations=rename("earlier"))
            (shop / name).parent.mkdir(parents=True, exist_ok=True)
            (shop / name).write_text(text)
            async with connect(shop) as new:
                expected = await call(new, "preview", operations=rename())
            assert expected["status"] == "previewed"
            assert await call(warm, "preview", operations=rename()) == expected


async def test_a_warm_server_keeps_the_graph_until_a_file_changes(shop):
    steps = []

    async def progress(_done, _total, message):
        steps.append(message)

    async def answers(session):
        questions = [("impact", {"target": "price.py::total"}), ("dead_code", {}), ("suggest", {})]
        return [(await session.call_tool(*it, progress_callback=progress)).structuredContent for it in questions]

    saves = [
        ("report.py", "from price import total\n\n\ndef _line():\n    return total(3)\n"),
        ("main.py", "import report\n\nreport._line()\n"),
        ("page.html", "{{ total }}\n"),
        (".gitignore", "main.py\n"),
    ]
    seen = []
    async with connect(shop) as warm:
        for name, text in saves:
            (shop / name).write_text(text)
            await asyncio.sleep(0.1)
            steps.clear()
            seen.append(await answers(warm))
            assert await answers(warm) == seen[-1]
            assert steps.count("Building the graph") == 1
            async with connect(shop) as new:
                assert await answers(new) == seen[-1]
    assert seen[0] != seen[1] != seen[3]
