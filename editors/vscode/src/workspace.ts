/** Showing Regraft's places and errors in the editor. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Place } from "./reply";

/** Opens `place`, unless its path leaves `root`. */
export async function reveal(root: vscode.Uri, place: Place): Promise<void> {
  const uri = vscode.Uri.joinPath(root, place.path);
  if (path.relative(root.fsPath, uri.fsPath).split(path.sep)[0] === "..") {
    return;
  }
  const document = await vscode.workspace.openTextDocument(uri);
  // The editor counts UTF-16 units, and Regraft characters.
  const text = document.lineAt(Math.min(place.line, document.lineCount) - 1).text;
  const at = document.validatePosition(new vscode.Position(place.line - 1, [...text].slice(0, place.column - 1).join("").length));
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.One, selection: new vscode.Range(at, at) });
}

/** Shows what `work` throws. A notification would turn Markdown links into commands, so those are broken up. */
export async function reporting(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    void vscode.window.showErrorMessage(text.replaceAll("](", "] ("));
  }
}
