import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { Editor, eventually } from "./editor.mjs";

const MARKUP = '<script>document.title = 1</script><img src=x onerror="document.title = 1">';
const editor = new Editor();

before(() =>
  editor.start({
    "shop/banner.py": `from shop import cart\n\nBANNER = '😀😀😀😀😀😀 ${MARKUP}', cart.with_vat(1)\n`,
    "tests/test_names.py":
      "import unittest\n\nfrom shop import cart\n\n\nclass Names(unittest.TestCase):\n" +
      "    def test_rate(self):\n        self.assertEqual(vars(cart)['TNECREP_TAV'[::-1]], 20)\n",
  }),
);
afterEach(async () => {
  await editor.screenshot("last");
  await editor.command("View: Close All Editors");
});
after(() => editor.stop());

async function rename(path, context, word, name) {
  await editor.goTo(path, context, word);
  await editor.command("Regraft: Rename Symbol");
  await editor.answer("The new name", name);
  await editor.shows(`Rename ${word} to ${name}`);
}

test("a rename after emoji is previewed with markup as text, applied, and undone", async () => {
  const before = editor.read("shop/cart.py");
  await rename("shop/banner.py", "BANNER", "with_vat", "gross");
  await editor.shows(MARKUP);
  assert.equal(await editor.view.locator("main script, main img").count(), 0);
  assert.equal(editor.read("shop/cart.py"), before);

  await editor.press("Apply");
  await editor.shows("Applied.");
  assert.equal(await editor.view.locator(".result.pass").count(), 3);
  assert.equal(editor.read("shop/cart.py"), before.replaceAll("with_vat", "gross"));

  await editor.command("Regraft: Undo Last Change");
  await eventually(() => assert.equal(editor.read("shop/cart.py"), before));
});

test("a change that the tests reject names the test and leaves the tree", async () => {
  const before = editor.read("shop/cart.py");
  await rename("shop/cart.py", "VAT_PERCENT =", "VAT_PERCENT", "RATE");
  await editor.press("Apply");
  await editor.view.locator(".problems", { hasText: "test_rate" }).waitFor();
  await editor.shows("Nothing was written");
  await editor.screenshot("rejected");
  assert.equal(editor.read("shop/cart.py"), before);
});

test("undecided sites are decided in the preview, and a stale plan is previewed again", async () => {
  await rename("shop/cart.py", "def total", "total", "amount");
  editor.write("shop/cart.py", `${editor.read("shop/cart.py")}# saved meanwhile\n`);
  await editor.press("Apply");
  await editor.press("Preview again");
  await editor.shows("Undecided (2)");
  await editor.view.locator(".sites li", { hasText: "order.total()" }).getByText("Include").click();
  await editor.shows("your choice");
  await editor.shows("Nothing is written until you apply");
  await editor.screenshot("preview-dark");
  await editor.command("Preferences: Toggle between Light/Dark Themes");
  await editor.view.locator("body.vscode-light").waitFor();
  await editor.screenshot("preview-light");

  await editor.press("Exclude");
  await editor.view.getByText("Undecided").waitFor({ state: "detached" });
  await editor.press("Apply");
  await editor.shows("Applied.");
  assert.match(editor.read("shop/report.py"), /order\.amount\(\)[^]*page\.total\(\)/);
});

test("impact is a graph whose nodes open their places", async () => {
  await editor.goTo("shop/cart.py", "def with_vat", "with_vat");
  await editor.command("Regraft: Show Impact");
  await editor.view.locator(".graph path").first().waitFor({ state: "attached" });
  await editor.screenshot("impact");
  await editor.view.locator(".node.test button").first().click();
  await editor.page.getByRole("tab", { name: "test_shop.py" }).waitFor();
});

test("dead code is faded, and its action previews the deletion", async () => {
  await editor.goTo("shop/cart.py", "def _old_discount", "_old_discount");
  await editor.command("Regraft: Find Dead Code");
  await editor.page.locator(".squiggly-inline-unnecessary").first().waitFor();
  await editor.command("Quick Fix");
  await editor.page.getByText("Delete shop/cart.py::_old_discount").waitFor();
  await editor.page.keyboard.press("Enter");
  await editor.shows("Delete _old_discount");
  assert.match(editor.read("shop/cart.py"), /_old_discount/);
});

test("an unsaved editor is saved with consent, and a missing binary says how to install it", async () => {
  editor.configure({ "regraft.path": "/no/such/regraft" });
  await editor.goTo("shop/report.py", "def traffic", "def");
  await editor.page.keyboard.type("async ");
  await editor.command("Regraft: Find Dead Code");
  await editor.page.locator(".monaco-dialog-box").getByRole("button", { name: "Save" }).click();
  await editor.page.locator(".notifications-toasts", { hasText: "cargo install" }).waitFor();
  assert.match(editor.read("shop/report.py"), /async def traffic/);
});
