// A real VS Code (code-server) on loopback, with the packaged extension, driven through Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const extension = resolve(dirname(fileURLToPath(import.meta.url)), "..");
const repository = resolve(extension, "../..");
const tools = realpathSync(join(repository, ".tools"));
const binary = process.env.REGRAFT_BIN ?? resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "quick/release/regraft");
const PATIENCE = Number(process.env.PATIENCE ?? 120) * 1000;

/** Whatever draws or works without being asked costs the tests time. */
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.autoIndent": "none",
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "editor.stickyScroll.enabled": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};
/** A key is far quicker than the palette. */
const KEYS = {
  "regraft.rename": "Control+Alt+1",
  "regraft.undo": "Control+Alt+2",
  "editor.action.refactor": "Control+Alt+3",
  "editor.action.quickFix": "Control+Alt+4",
  "workbench.action.files.saveAll": "Control+Alt+5",
  "workbench.action.closeAllEditors": "Control+Alt+6",
  "workbench.action.quickOpen": "Control+Alt+7",
  "notifications.clearAll": "Control+Alt+8",
  "notifications.showList": "Control+Alt+9",
};

export async function eventually(check) {
  for (const start = Date.now(); ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() - start > PATIENCE) throw error;
    }
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  server.close();
  return port;
}

export class Editor {
  home = mkdtempSync(join(tmpdir(), "regraft-editor-"));
  root = join(this.home, "shop");

  /** Opens `folder` of the project, which is examples/shop with `files` added. */
  async start(folder, files) {
    cpSync(join(repository, "examples/shop"), this.root, { recursive: true });
    Object.entries(files).forEach(([path, text]) => this.write(path, text));
    this.configure();
    const args = [join(tools, "editor/share/code-server/out/node/entry.js"), "--disable-telemetry", "--disable-update-check"];
    args.push("--user-data-dir", join(this.home, "data"), "--extensions-dir", join(this.home, "extensions"));
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_CONFIG_HOME: this.home, XDG_DATA_HOME: this.home };
    Object.assign(env, { REGRAFT_CACHE_DIR: join(this.home, "cache"), VIRTUAL_ENV: join(tools, "python") });
    this.env = env;
    const node = join(tools, "editor/bin/node");
    execFileSync(node, [...args, "--install-extension", join(extension, "dist/regraft.vsix")], { env });

    const address = `127.0.0.1:${await freePort()}`;
    args.push("--auth", "none", "--bind-addr", address, "--disable-workspace-trust");
    this.server = spawn(node, args, { env, stdio: "ignore", detached: true });
    await eventually(() => fetch(`http://${address}/healthz`));
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    this.browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--disable-gpu"] });
    this.page = await this.browser.newPage({ viewport: { width: 1400, height: 820 } });
    this.page.setDefaultTimeout(PATIENCE);
    // Nothing but the editor itself is fetched.
    await this.page.route((url) => url.protocol.startsWith("http") && url.host !== address, (route) => route.abort());
    await this.page.goto(`http://${address}/?folder=${encodeURIComponent(join(this.root, folder))}`);
    await this.page.getByRole("treeitem", { name: "cart.py" }).waitFor();
  }

  async stop() {
    await this.browser?.close();
    if (this.server) process.kill(-this.server.pid, "SIGKILL");
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  configure(path = binary) {
    for (const [scope, values] of Object.entries({ User: SETTINGS, Machine: { "regraft.path": path } })) {
      mkdirSync(join(this.home, "data", scope), { recursive: true });
      writeFileSync(join(this.home, "data", scope, "settings.json"), JSON.stringify(values));
    }
    const bindings = Object.entries(KEYS).map(([command, key]) => ({ command, key: key.toLowerCase().replace("control", "ctrl") }));
    writeFileSync(join(this.home, "data/User/keybindings.json"), JSON.stringify(bindings));
  }

  read(path) {
    return readFileSync(join(this.root, path), "utf8");
  }

  write(path, text) {
    writeFileSync(join(this.root, path), text);
  }

  regraft(...args) {
    execFileSync(binary, ["-C", this.root, ...args], { env: this.env });
  }

  exists(path) {
    return existsSync(join(this.root, path));
  }

  /** Takes the keyboard out of any webview, which passes keys on late or not at all. */
  async leavePanel() {
    await this.page.evaluate(() => globalThis.document.activeElement?.tagName === "IFRAME" && globalThis.document.activeElement.blur());
  }

  async run(command) {
    await this.leavePanel();
    await this.page.keyboard.press(KEYS[command]);
  }

  /** Types into the quick input until it offers `label`, which can take a while after the start, and picks that. */
  async pick(query, label) {
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
    await eventually(async () => {
      await this.run("workbench.action.quickOpen");
      await this.page.locator(".quick-input-box input").fill(query, { timeout: 2000 });
      await row.click({ timeout: 4000 });
    });
  }

  command(title) {
    return this.pick(`>${title}`, title);
  }

  /** Puts the cursor where `marked` has its `|`, in the first group of editors. */
  async goTo(path, marked) {
    const text = this.read(path);
    const lines = text.slice(0, text.indexOf(marked.replace("|", "")) + marked.indexOf("|")).split("\n");
    const name = path.split("/").at(-1);
    await this.page.locator(".editor-group-container").first().click({ position: { x: 200, y: 600 } });
    await this.pick(`${name}:${lines.length}:${lines.at(-1).length + 1}`, name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
    await this.page.locator(".statusbar", { hasText: `Ln ${lines.length},` }).waitFor();
  }

  /** Opens the menu of `command` until it has `title`, and picks that. */
  async act(command, title) {
    // VS Code asks for actions by itself 250 ms after the cursor moves, which voids those in an open menu.
    await this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 300)));
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
    await eventually(async () => {
      await this.run(command);
      await row.waitFor({ timeout: 4000 });
    });
    await eventually(async () => {
      if (!(await row.getAttribute("class")).includes("focused")) {
        await this.page.keyboard.press("ArrowDown");
        throw new Error(`${title} cannot be picked`);
      }
    });
    await this.page.keyboard.press("Enter");
  }

  /** The text in the first group's editor. */
  get code() {
    return this.page.locator(".editor-group-container .view-lines").first();
  }

  toast(text) {
    return this.page.locator(".notifications-toasts .notification-list-item", { hasText: text });
  }

  async answer(prompt, text) {
    await this.page.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  get view() {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  button(label) {
    return this.view.getByRole("button", { name: label, exact: true }).first();
  }

  press(label) {
    return this.button(label).click();
  }

  shows(text) {
    return this.view.getByText(text).first().waitFor();
  }

  /** A toast is gone by the time that a wait gives up, so the list of them is opened. */
  async describeFailure(test) {
    await this.run("notifications.showList");
    await this.screenshot(`failed-${test.slice(0, 20).replace(/\W/g, "-")}`);
    await this.page.keyboard.press("Escape");
  }

  screenshot(name) {
    return this.page.screenshot({ path: join(extension, `dist/${name}.png`) });
  }
}
