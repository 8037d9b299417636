/** From the editor's files and positions to Regraft's, and back. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Place } from "./reply";

/** The workspace folder of `uri`, else of the active file, else the one that the user picks. */
export async function folderOf(uri?: vscode.Uri): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const file = uri ?? vscode.window.activeTextEditor?.document.uri;
  const folder = file && vscode.workspace.getWorkspaceFolder(file);
  if (folders.length === 0 || (uri && !folder)) {
    throw new Error("Regraft works on files inside an open folder.");
  }
  return folder ?? (folders.length === 1 ? folders[0] : vscode.window.showWorkspaceFolderPick());
}

export function relative(folder: vscode.WorkspaceFolder, uri: vscode.Uri): string {
  return path.relative(folder.uri.fsPath, uri.fsPath).split(path.sep).join("/") || ".";
}

/** `undefined` for a path that leaves the folder. */
export function uriOf(folder: vscode.WorkspaceFolder, file: string): vscode.Uri | undefined {
  const uri = vscode.Uri.joinPath(folder.uri, file);
  return relative(folder, uri).split("/")[0] === ".." ? undefined : uri;
}

/** Regraft reads the disk, so unsaved editors are saved first. False if the user declines. */
export async function saveAll(folder: vscode.WorkspaceFolder): Promise<boolean> {
  const isInside = (uri: vscode.Uri) => uri.scheme === folder.uri.scheme && uriOf(folder, relative(folder, uri)) !== undefined;
  const unsaved = vscode.workspace.textDocuments.filter((document) => document.isDirty && isInside(document.uri));
  if (unsaved.length === 0) {
    return true;
  }
  const detail = unsaved.map((document) => relative(folder, document.uri)).join("\n");
  const choice = await vscode.window.showWarningMessage("Regraft works on saved files. Save these first?", { modal: true, detail }, "Save");
  return choice === "Save" && (await Promise.all(unsaved.map((document) => document.save()))).every(Boolean);
}

/** The cursor as a target. The editor counts UTF-16 units, and Regraft characters. */
export function targetAt(folder: vscode.WorkspaceFolder, { document, selection }: vscode.TextEditor): string {
  const before = document.lineAt(selection.start.line).text.slice(0, selection.start.character);
  return `${relative(folder, document.uri)}:${selection.start.line + 1}:${[...before].length + 1}`;
}

export function positionOf(document: vscode.TextDocument, { line, column }: Place): vscode.Position {
  const text = document.lineAt(Math.min(line, document.lineCount) - 1).text;
  return document.validatePosition(new vscode.Position(line - 1, [...text].slice(0, column - 1).join("").length));
}

export async function reveal(folder: vscode.WorkspaceFolder, place: Place): Promise<void> {
  const uri = uriOf(folder, place.path);
  if (uri) {
    const document = await vscode.workspace.openTextDocument(uri);
    const at = positionOf(document, place);
    await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.One, selection: new vscode.Range(at, at) });
  }
}

/** Shows what `work` throws. A notification would turn Markdown links into commands, so those are broken up. */
export async function reporting(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    void vscode.window.showErrorMessage(plain(error instanceof Error ? error.message : String(error)));
  }
}

export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}
