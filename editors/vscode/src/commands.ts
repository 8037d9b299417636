/** The commands of the palette and the context menus. Each tells the server what the user pointed at. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { Panel } from "./panel";
import type { Impact, Transforms } from "./reply";
import { input } from "./server";

/** `uri` is the file or folder that was clicked, if any. */
type Command = (client: LanguageClient, uri?: vscode.Uri) => Promise<unknown>;

export function commands(home: vscode.Uri): Record<string, Command> {
  return {
    rename: (client) => previewAtCursor(client, "rename"),
    move: (client) => previewAtCursor(client, "move"),
    moveFile: (client, uri) => preview(client, uri ?? activeEditor().document.uri, { action: "move-file" }),
    changeSignature,
    transform,
    renameAddress,
    impact: (client) => impact(client, home),
    deadCode: (client, uri) => execute(client, "regraft.markDeadCode", uri),
    undo: (client, uri) => execute(client, "regraft.undoLast", uri),
  };
}

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    throw new Error("Put the cursor on a name first.");
  }
  return editor;
}

/** Runs a command of the server in the project of `clicked`, else of the active file, else of the folder that the user picks. */
async function execute(client: LanguageClient, command: string, clicked?: vscode.Uri, argument: object = {}): Promise<unknown> {
  const [active, folders] = [vscode.window.activeTextEditor?.document.uri, vscode.workspace.workspaceFolders ?? []];
  const known = clicked ?? (active?.scheme === "file" ? active : undefined);
  if (!known && folders.length === 0) {
    throw new Error("Open a file or a folder first.");
  }
  const uri = known ?? (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick())?.uri;
  return uri && client.sendRequest("workspace/executeCommand", { command, arguments: [{ uri: uri.toString(), ...argument }] });
}

function preview(client: LanguageClient, uri: vscode.Uri | undefined, what: object): Promise<unknown> {
  return execute(client, "regraft.run", uri, { ...what, preview: true });
}

function previewAtCursor(client: LanguageClient, action: string): Promise<unknown> {
  const { document, selection } = activeEditor();
  const start = client.code2ProtocolConverter.asPosition(selection.start);
  return preview(client, document.uri, { action, range: { start, end: start } });
}

async function changeSignature(client: LanguageClient): Promise<unknown> {
  const kinds = [
    { label: "Add a parameter", action: "add-parameter" },
    { label: "Remove a parameter", action: "remove-a-parameter" },
    { label: "Reorder the parameters", action: "reorder-parameters" },
  ];
  const kind = await vscode.window.showQuickPick(kinds, { ignoreFocusOut: true });
  return kind && previewAtCursor(client, kind.action);
}

async function transform(client: LanguageClient, uri?: vscode.Uri): Promise<unknown> {
  const { transforms } = await client.sendRequest<Transforms>("regraft/transforms");
  const items = transforms.map((found) => ({ label: found.id, description: found.summary, picked: found.safety === "keeps-behaviour" }));
  const picked = await vscode.window.showQuickPick(items, { canPickMany: true, title: "Transforms to run", ignoreFocusOut: true });
  const operation = { op: "transform", ids: picked?.map(({ label }) => label), paths: uri ? [uri.fsPath] : [] };
  return operation.ids?.length && preview(client, uri, { operation });
}

async function renameAddress(client: LanguageClient): Promise<unknown> {
  const editor = vscode.window.activeTextEditor;
  const here = editor?.document.getWordRangeAtPosition(editor.selection.start, /spec:\/\/[\w./@#-]*\w/);
  const from = here ? editor?.document.getText(here) : await input("The address to rename", "spec://");
  const to = from && (await input("The new address", from));
  return to && preview(client, undefined, { operation: { op: "rename-address", from, to } });
}

async function impact(client: LanguageClient, home: vscode.Uri): Promise<void> {
  const { document, selection } = activeEditor();
  const at = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.start);
  const { root, impact } = await client.sendRequest<{ root: string; impact: Impact }>("regraft/impact", at);
  new Panel(home, vscode.Uri.parse(root), "Regraft Impact").show({ kind: "impact", impact });
}
