// The cases share one editor, whose workspace is a subfolder of the project. Each leaves the tests of the project green.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Editor, eventually } from "./editor.mjs";

const MARKUP = '<script>document.title = 1</script><img src=x onerror="document.title = 1">';
const editor = new Editor();
// While the latch is there, a run of the project's tests leaves its process id and waits.
const [latch, waiting] = [join(editor.home, "latch"), join(editor.home, "waiting")];
const unitTest = (imports, body) => `import unittest\n\n${imports}\n\n\nclass Case(unittest.TestCase):\n    def test_it(self):\n${body.replace(/^/gm, "        ")}\n`;
const configuration = (command) => `[tests]\ncommand = "${command}"\nwritable = ["${waiting}"]\n`;

before(() =>
  editor.start("shop", {
    "regraft.toml": configuration("python -m unittest -q"),
    "shop/banner.py": `from shop import cart\n\nBANNER = '😀😀😀😀😀😀 ${MARKUP}', cart.with_vat(1)\n`,
    "shop/hub.py": `def hub():\n    pass\n${Array.from({ length: 33 }, (_, index) => `\n\ndef caller${index}():\n    hub()\n`).join("")}`,
    "shop/old.py": "def _ping():\n    _pong()\n\n\ndef _pong():\n    _ping()\n\n\ndef _alone():\n    pass\n",
    "shop/sizes.py": "def area(width, height):\n    size = width * height\n    return size + 1\n",
    "shop/units.py": "from shop.sizes import area\n\nONE = area(1, 1)\n",
    "tests/test_vat.py": unitTest("from shop.cart import with_vat", "self.assertEqual(with_vat(0), 0)"),
    "tests/test_names.py": unitTest("from shop import cart", "self.assertEqual(vars(cart)['TNECREP_TAV'[::-1]], 20)"),
    "tests/test_latch.py": unitTest(
      "import os, pathlib, time",
      `while os.path.exists("${latch}"):\n    pathlib.Path("${waiting}").write_text(str(os.getpid()))\n    time.sleep(0.05)`,
    ),
  }),
);
afterEach(async ({ passed, name }) => {
  if (!passed) await editor.describeFailure(name);
  rmSync(latch, { force: true });
  await editor.run("workbench.action.files.saveAll");
  await editor.page.locator(".tab.dirty").first().waitFor({ state: "detached" });
  await editor.run("workbench.action.closeAllEditors");
  await editor.run("notifications.clearAll");
  await editor.page.locator(".tab").first().waitFor({ state: "detached" });
});
after(() => editor.stop());

async function rename(path, marked, name) {
  await editor.goTo(path, marked);
  await editor.run("regraft.rename");
  await editor.answer("The new name", name);
}

/** Does `apply`, and gives the id of the test process once it waits at the latch. */
async function holdingTheTests(apply) {
  writeFileSync(waiting, "");
  writeFileSync(latch, "");
  await apply();
  return eventually(() => Number(/\d+/.exec(readFileSync(waiting, "utf8"))[0]));
}

async function typeAtTheTop(text) {
  await editor.code.click();
  await editor.page.keyboard.press("Control+Home");
  await editor.page.keyboard.insertText(text);
}

test("a double click applies a rename in the whole project, and Undo names what it takes back", async () => {
  const [cart, tests] = [editor.read("shop/cart.py"), editor.read("tests/test_vat.py")];
  await rename("shop/banner.py", "|with_vat", "gross");
  await editor.shows(MARKUP);
  assert.equal(await editor.view.locator("main script, main img").count(), 0);
  assert.equal(editor.read("shop/cart.py"), cart);

  await editor.button("Apply").dblclick({ delay: 100 });
  await editor.shows("Applied.");
  assert.equal(await editor.view.locator(".result.pass").count(), 3);
  await editor.view.locator(".line.added", { hasText: "BANNER" }).getByText("no test ran it").waitFor();
  await eventually(() => assert.equal(editor.read("shop/cart.py"), cart.replaceAll("with_vat", "gross")));
  await eventually(() => assert.notEqual(editor.read("tests/test_vat.py"), tests));

  await editor.run("regraft.undo");
  await editor.toast("Undo “Rename with_vat to gross").getByRole("button", { name: "Undo", exact: true }).click();
  await editor.shows("Undone.");
  await eventually(() => assert.equal(editor.read("shop/cart.py"), cart));

  editor.regraft("rename", "shop/hub.py::caller0", "first", "--skip-tests");
  await editor.run("regraft.undo");
  const older = editor.toast("Undo “Rename caller0 to first");
  await older.waitFor();
  assert.match(editor.read("shop/hub.py"), /first/);
  await older.getByRole("button", { name: "Undo", exact: true }).click();
  await eventually(() => assert.match(editor.read("shop/hub.py"), /caller0/));
});

test("the Refactor menu and F2 work on unsaved text, and an open file's tab follows its move", async () => {
  await editor.goTo("shop/sizes.py", "|size =");
  await editor.page.keyboard.insertText("half = width / 2\n    ");
  await editor.act("editor.action.refactor", "Inline `size`");
  await editor.code.getByText("width * height + 1").waitFor();
  await editor.toast("Inline area.size passes its checks").waitFor();
  await editor.goTo("shop/sizes.py", "|size =");
  await editor.page.keyboard.press("End");
  for (let left = "width / 2".length; left > 0; left--) await editor.page.keyboard.press("Shift+ArrowLeft");
  await editor.act("editor.action.refactor", "Extract a function");
  await editor.answer("Its name", "halve");
  await editor.code.getByText("half = halve(width)").waitFor();
  assert.match(editor.read("shop/sizes.py"), /size \+ 1/);

  await editor.goTo("shop/units.py", "|area(1");
  await editor.page.keyboard.press("F2");
  await editor.page.locator(".rename-box input").fill("surface");
  await editor.page.keyboard.press("Enter");
  await eventually(() => assert.match(editor.read("shop/units.py"), /surface\(1, 1\)/));

  await editor.page.getByRole("tab", { name: "sizes.py" }).waitFor();
  await editor.page.getByRole("treeitem", { name: "sizes.py" }).click({ button: "right" });
  await editor.page.getByRole("menuitem", { name: "Regraft" }).hover();
  await editor.page.getByRole("menuitem", { name: "Move File or Folder" }).click({ delay: 200 });
  await editor.answer("The new path", "shop/shapes.py");
  await editor.press("Apply");
  await editor.shows("Applied.");
  await editor.page.getByRole("tab", { name: "shapes.py" }).click();
  assert.equal(await editor.page.getByRole("tab", { name: "sizes.py" }).count(), 0);
  await typeAtTheTop("# saved\n");
  await editor.run("workbench.action.files.saveAll");
  await eventually(() => assert.match(editor.read("shop/shapes.py"), /^# saved\n[^]*half/));
  assert.match(editor.read("shop/units.py"), /shop\.shapes/);
  assert.ok(!editor.exists("shop/sizes.py"));
});

test("a decision can be taken back, and the symbol and the decisions survive new lines above them", async () => {
  await rename("shop/cart.py", "def |total", "amount");
  const decide = (code, label) => editor.view.locator(".sites li", { hasText: code }).getByRole("button", { name: label }).click();
  await decide("page.total()", "Include");
  await decide("page.total()", "Take back");
  await editor.shows("Undecided (2)");
  await decide("order.total()", "Include");
  await editor.shows("your choice");
  await editor.screenshot("preview");

  await typeAtTheTop("class Other:\n    def total(self): ...\n\n\n");
  editor.write("shop/report.py", `# one\n# two\n${editor.read("shop/report.py")}`);
  await editor.press("Apply");
  await editor.press("Preview again");
  await editor.shows("Undecided (1)");
  await decide("page.total()", "Exclude");
  await editor.shows("Your decisions (2)");
  await editor.press("Apply");
  await editor.shows("Applied.");
  await eventually(() => assert.match(editor.read("shop/report.py"), /order\.amount\(\)[^]*page\.total\(\)/));
  await eventually(() => assert.match(editor.read("shop/cart.py"), /def total[^]*def amount/));
});

test("typing while the tests run stops the change; a red test is named, and has a way on", async () => {
  const cart = editor.read("shop/cart.py");
  await rename("shop/cart.py", "def |with_vat", "taxed");
  await holdingTheTests(() => editor.press("Apply"));
  await typeAtTheTop("# typed\n");
  rmSync(latch);
  // The server stops the change if it has heard of the typing by then. Otherwise the editor declines the older version.
  await editor.shows(/shop\/cart.py changed after the plan was made|the editor did not make the change/);
  await editor.run("workbench.action.files.saveAll");
  await eventually(() => assert.equal(editor.read("shop/cart.py"), `# typed\n${cart}`));

  const names = editor.read("tests/test_names.py");
  editor.write("tests/test_names.py", unitTest("", "self.fail()"));
  await editor.press("Preview again");
  await editor.press("Apply");
  await editor.press("Apply if no test fails anew");
  await editor.shows("Applied.");
  await editor.press("Undo");
  await editor.shows("Undone.");
  editor.write("tests/test_names.py", names);

  editor.write("regraft.toml", configuration("python -m unittest discover -p none"));
  await editor.press("Preview again");
  await editor.press("Apply");
  await editor.press("Apply without tests");
  await editor.shows("Applied.");
  editor.write("regraft.toml", configuration("python -m unittest -q"));
});

test("a change that the tests reject names the test and leaves the tree", async () => {
  await rename("shop/cart.py", "|VAT_PERCENT =", "RATE");
  await editor.press("Apply");
  await editor.view.locator(".problems", { hasText: "test_names" }).waitFor();
  await editor.shows("Nothing was changed");
  assert.doesNotMatch(editor.read("shop/cart.py"), /RATE/);
});

test("the places of a refusal can be clicked", async () => {
  await rename("shop/hub.py", "def |hub", "caller9");
  await editor.view.locator(".error").getByRole("button", { name: "shop/hub.py:41:5" }).first().click();
  await editor.page.locator(".statusbar", { hasText: "Ln 41, Col 5" }).waitFor();
});

test("many callers are drawn apart, each joined to what it calls, and the rest are listed", async () => {
  await editor.goTo("shop/hub.py", "def |hub");
  await editor.command("Regraft: Show Impact");
  await editor.shows("Not drawn (3)");
  const boxes = (selector) => editor.view.locator(selector).evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
  const [[hub], callers, lines] = await Promise.all([".node.subject", ".node:not(.subject)", ".graph path"].map(boxes));
  assert.deepEqual([callers.length, lines.length], [30, 30]);
  callers.sort((a, b) => a.top - b.top);
  assert.ok(callers.slice(1).every((box, index) => box.top >= callers[index].bottom));
  assert.ok(lines.every(({ left, right }) => left > hub.right - 2 && callers.every((box) => right < box.left + 2)));
  await editor.press("caller1");
  await editor.page.locator(".statusbar", { hasText: "Ln 9, Col 5" }).waitFor();
});

test("dead-code marks follow the disk, outlast a deletion, and delete functions that call each other", async () => {
  const faded = async () => (await editor.code.locator(".squiggly-inline-unnecessary").allTextContents()).join("");
  await editor.goTo("shop/cart.py", "|VAT_PERCENT =");
  await editor.command("Regraft: Find Dead Code");
  await editor.toast("dead definition").waitFor();
  editor.write("shop/old.py", `print("live")\nprint("live")\n${editor.read("shop/old.py")}`);
  await editor.goTo("shop/old.py", "def |_ping");
  await eventually(async () => assert.match(await faded(), /^def._ping[^]*_alone/));

  await editor.act("editor.action.quickFix", "Delete shop/old.py::_ping");
  await eventually(async () => assert.match(await faded(), /^def._alone/));
  assert.doesNotMatch(await editor.code.innerText(), /_p[io]ng/);
  await editor.command("Regraft: Hide Dead Code");
  await eventually(async () => assert.equal(await faded(), ""));
});

test("a missing binary says how to install it", async () => {
  editor.configure("/no/such/regraft");
  await editor.toast("cargo install").first().waitFor();
  editor.configure();
  await editor.goTo("shop/units.py", "|ONE");
  await editor.page.locator(".lightBulbWidget, .codicon-gutter-lightbulb").first().waitFor();
});

test("reloading the window ends a change unmade", async () => {
  await rename("shop/units.py", "|ONE", "UNIT");
  const tests = await holdingTheTests(() => editor.press("Apply"));
  await editor.page.reload({ waitUntil: "commit" });
  await eventually(() => assert.ok(!existsSync(`/proc/${tests}`)));
  assert.match(editor.read("shop/units.py"), /ONE/);
});
