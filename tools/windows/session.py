"""Takes a copy of the sample project through a first session with Regraft. It is meant to run on Windows.

Usage: session.py BINARY PROJECT
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BINARY, SAMPLE = (Path(argument).resolve() for argument in sys.argv[1:])
HOME = Path(tempfile.mkdtemp())
# `cmd` treats the space, the ampersand and the percent signs in ways of its own.
SHOP = shutil.copytree(SAMPLE, HOME / "my shop & 100% of %OS%")
ENV = os.environ | {
    "REGRAFT_CACHE_DIR": str(HOME / "the cache"),
    "PATH": f"{Path(sys.executable).parent};{os.environ['PATH']}",
}


def regraft(status, *args, diff=""):
    done = subprocess.run([BINARY, "--json", *args], cwd=SHOP, env=ENV, input=diff.encode(), capture_output=True)
    reply = json.loads(done.stdout or "{}")
    assert reply.get("status") == status, f"regraft {args}\n{done.stdout.decode()}\n{done.stderr.decode()}"
    print(f"{status:9} regraft {' '.join(args)}: {[gate['summary'] for gate in reply['gates']][2:]}", flush=True)
    return reply


def tree():
    return {str(path.relative_to(SHOP)): path.read_bytes() for path in SHOP.rglob("*.py")}


def vat_becomes(value):
    return f"--- a/shop/cart.py\n+++ b/shop/cart.py\n@@ -3 +3 @@\n-VAT_PERCENT = 20\n+VAT_PERCENT = {value}\n"


cart = SHOP / "shop" / "cart.py"
cart.write_bytes(cart.read_bytes().replace(b"\n", b"\r\n"))
start = tree()

regraft("applied", "rename", "Cart.total", "amount")
assert b"def amount(self) -> int:\r\n" in cart.read_bytes()
assert "order.amount()" in (SHOP / "shop" / "report.py").read_text()
regraft("applied", "undo")
assert tree() == start

command = f'"{sys.executable}" -m unittest'
rejected = regraft("rejected", "patch", "-", "--test-cmd", command, diff=vat_becomes(21))
assert rejected["gates"][2]["problems"][0]["test"] == "tests/test_shop.py::ShopTest::test_cart", rejected
regraft("rejected", "patch", "-", diff=vat_becomes("undefined_name"))

# A test that hangs is ended, with the process that it started.
beat = HOME / "beat"
child = f"import time\nwhile True: open({str(beat)!r}, 'a').write('x'); time.sleep(0.1)"
hang = f"__import__('subprocess').call([__import__('sys').executable, '-c', {child!r}])"
assert regraft("rejected", "patch", "-", "--timeout", "20", diff=vat_becomes(hang))["error"]["code"] == "tests-timeout"
beats = beat.stat().st_size
time.sleep(1)
assert beat.stat().st_size == beats

regraft("applied", "move-file", "shop\\report.py", "shop\\Report.py")
assert "Report.py" in os.listdir(SHOP / "shop")
regraft("refused", "move-file", "shop/cart.py", "shop/REPORT.py")
regraft("applied", "undo")
assert tree() == start

# With its settings there, pytest runs the tests in place of unittest.
(SHOP / "pytest.ini").write_text("[pytest]\n")
lost = (
    "--- a/tests/test_shop.py\n+++ b/tests/test_shop.py\n@@ -8 +8 @@\n-    def test_cart(self):\n+    def cart(self):\n"
)
assert regraft("unproven", "patch", "-", diff=lost)["error"]["code"] == "tests-lost"
regraft("applied", "move", "with_vat", "VAT_PERCENT", "shop/tax.py")
print("The session went as it should.")
