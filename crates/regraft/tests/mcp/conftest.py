import pytest


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("REGRAFT_CACHE_DIR", str(tmp_path / "cache"))
    root = (tmp_path / "shop").resolve()
    root.mkdir()
    (root / "pytest.ini").write_text("[pytest]\n")
    (root / "price.py").write_text("def total(n):\n    return n * 2\n")
    (root / "checkout.py").write_text("from price import total\n\nDUE = total(1)\n")
    (root / "test_price.py").write_text("from price import total\n\n\ndef test_total():\n    assert total(2) == 4\n")
    return root
