/** A webview that shows one view at a time, under a strict content security policy. */

import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { type Message, type View, validate } from "./messages";
import { reporting, reveal } from "./workspace";

export class Panel {
  private readonly panel: vscode.WebviewPanel;
  private view?: View;
  private isOpen = true;

  constructor(home: vscode.Uri, root: vscode.Uri, title: string, onMessage?: (message: Message) => Promise<void>) {
    const localResourceRoots = ["dist", "media"].map((name) => vscode.Uri.joinPath(home, name));
    this.panel = vscode.window.createWebviewPanel("regraft", title, vscode.ViewColumn.Beside, { enableScripts: true, localResourceRoots });
    this.onClose(() => (this.isOpen = false));
    this.panel.webview.onDidReceiveMessage((data: unknown) => {
      const message = validate(data);
      if (message?.type === "ready") {
        this.post();
      } else if (message) {
        void reporting(async () => (message.type === "open" ? reveal(root, message) : onMessage?.(message)));
      }
    });
    this.panel.webview.html = page(this.panel.webview, home);
  }

  show(view: View): void {
    this.view = view;
    this.post();
  }

  onClose(listener: () => void): void {
    this.panel.onDidDispose(listener);
  }

  close(): void {
    this.panel.dispose();
  }

  private post(): void {
    if (this.isOpen && this.view) {
      void this.panel.webview.postMessage(this.view);
    }
  }
}

/** The page holds no text of the project: that arrives as messages, and goes into text nodes. */
function page(webview: vscode.Webview, home: vscode.Uri): string {
  const nonce = randomBytes(16).toString("hex");
  const resource = (path: string) => webview.asWebviewUri(vscode.Uri.joinPath(home, path)).toString();
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}';">
    <link nonce="${nonce}" rel="stylesheet" href="${resource("media/style.css")}">
    <title>Regraft</title>
  </head>
  <body>
    <main></main>
    <script nonce="${nonce}" src="${resource("dist/webview.js")}"></script>
  </body>
</html>`;
}
