/** Asking the user for the rest of an operation. Each gives `undefined` if they stop. */

import * as vscode from "vscode";
import { ask } from "./binary";
import type { Operation, Transforms } from "./reply";
import { relative, targetAt } from "./workspace";

export type Question = (folder: vscode.WorkspaceFolder, uri?: vscode.Uri) => Promise<Operation | undefined>;

export function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    throw new Error("Put the cursor on a name first.");
  }
  return editor;
}

function textAtCursor(pattern?: RegExp): string {
  const { document, selection } = activeEditor();
  const range = document.getWordRangeAtPosition(selection.start, pattern);
  return range ? document.getText(range) : "";
}

async function input(prompt: string, value = ""): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ prompt, value, ignoreFocusOut: true }))?.trim();
}

export const rename: Question = async (folder) => {
  const target = targetAt(folder, activeEditor());
  const to = await input("The new name", textAtCursor());
  return to ? { op: "rename-symbol", target, to } : undefined;
};

export const move: Question = async (folder) => {
  const targets = [targetAt(folder, activeEditor())];
  const to = await input(`The file to move ${textAtCursor()} to, new or existing`, relative(folder, activeEditor().document.uri));
  return to ? { op: "move-item", targets, to } : undefined;
};

export const moveFile: Question = async (folder, uri) => {
  const from = relative(folder, uri ?? activeEditor().document.uri);
  const to = await input("The new path", from);
  return to ? { op: "move-file", from, to } : undefined;
};

export const changeSignature: Question = async (folder) => {
  const operation = { op: "change-signature", target: targetAt(folder, activeEditor()) };
  const kinds = [
    { label: "Add a parameter", field: "add", prompt: "The parameter, as a definition writes it" },
    { label: "Remove a parameter", field: "remove", prompt: "The parameter's name" },
    { label: "Reorder the parameters", field: "order", prompt: "The names in their new order, with commas" },
  ];
  const kind = await vscode.window.showQuickPick(kinds, { ignoreFocusOut: true });
  const answer = kind && (await input(kind.prompt));
  if (!kind || !answer) {
    return undefined;
  }
  if (kind.field !== "add") {
    return { ...operation, [kind.field]: kind.field === "order" ? answer.split(",").map((name) => name.trim()) : answer };
  }
  const value = await input("What existing calls pass; leave it empty to use the default");
  return value === undefined ? undefined : { ...operation, add: answer, value: value || undefined };
};

export const transform: Question = async (folder, uri) => {
  const { transforms } = await ask<Transforms>(folder, "Listing transforms", ["transform", "--list"]);
  const items = transforms.map((found) => ({ label: found.id, description: found.summary, picked: found.safety === "keeps-behaviour" }));
  const picked = await vscode.window.showQuickPick(items, { canPickMany: true, title: "Transforms to run", ignoreFocusOut: true });
  return picked?.length ? { op: "transform", ids: picked.map(({ label }) => label), paths: uri ? [relative(folder, uri)] : [] } : undefined;
};

export const renameAddress: Question = async () => {
  const here = vscode.window.activeTextEditor && textAtCursor(/spec:\/\/[\w./@#-]*\w/);
  const from = here || (await input("The address to rename", "spec://"));
  const to = from && (await input("The new address", from));
  return to ? { op: "rename-address", from, to } : undefined;
};
