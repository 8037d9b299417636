/** The extension is a client of `regraft lsp`. It adds the preview panel, the impact picture and some commands. */

import * as vscode from "vscode";
import { commands } from "./commands";
import { showReviews } from "./preview";
import { Server } from "./server";
import { reporting } from "./workspace";

let running: Server | undefined;

export async function activate({ extensionUri: home, subscriptions }: vscode.ExtensionContext): Promise<void> {
  const server = new Server(home, (client) => showReviews(home, client));
  running = server;
  for (const [name, command] of Object.entries(commands(home))) {
    const run = (clicked?: unknown) => reporting(async () => command(await server.client(), clicked instanceof vscode.Uri ? clicked : undefined));
    subscriptions.push(vscode.commands.registerCommand(`regraft.${name}`, run));
  }
  const restart = () => reporting(() => server.stop().then(() => server.client()));
  subscriptions.push(vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("regraft.path") && restart()));
  await reporting(() => server.client());
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
