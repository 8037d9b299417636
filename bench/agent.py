"""Previews in a running MCP server, as a coding agent would ask for them."""

import asyncio
import time
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from measure import Sample
from projects import Project


def previews(binary: Path, project: Project, target: str, names: list[str]) -> list[Sample]:
    """Preview a rename to each of `names`, in one server."""
    return asyncio.run(_previews(binary, project, target, names))


async def _previews(binary: Path, project: Project, target: str, names: list[str]) -> list[Sample]:
    server = StdioServerParameters(command=str(binary), args=["-C", str(project.root), "mcp"], env=project.env)
    samples = []
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await session.list_tools()
        for name in names:
            start = time.perf_counter()
            operations = [{"op": "rename-symbol", "target": target, "to": name}]
            reply = await session.call_tool("preview", {"operations": operations})
            samples.append(Sample(time.perf_counter() - start))
            if (reply.structuredContent or {}).get("status") != "previewed":
                raise RuntimeError(f"Regraft gave no preview: {reply.content}")
    return samples
