from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from editor import Editor


@pytest.fixture
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Callable[[dict[str, str]], Path]:
    monkeypatch.setenv("REGRAFT_CACHE_DIR", str(tmp_path / "cache"))
    root = tmp_path.resolve() / "my app"

    def write(files: dict[str, str]) -> Path:
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())
        return root

    return write


@pytest.fixture
def start() -> Iterator[Callable[..., Editor]]:
    editors: list[Editor] = []

    def start_one(root: Path, **options: Any) -> Editor:
        editors.append(Editor(root, **options))
        return editors[-1]

    yield start_one
    for editor in editors:
        try:
            editor.close()
        finally:
            editor.server.kill()
