/** Dead code as faded diagnostics, each with an action that previews its deletion. */

import * as vscode from "vscode";
import { ask } from "./binary";
import type { DeadCode } from "./reply";
import { plain, uriOf } from "./workspace";

const SOURCE = "Regraft";

export class DeadCodeMarks implements vscode.CodeActionProvider {
  private readonly marks = vscode.languages.createDiagnosticCollection("regraft");

  register(): vscode.Disposable[] {
    return [
      this.marks,
      vscode.languages.registerCodeActionsProvider({ pattern: "**" }, this, { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] }),
      // Once a file's text changes, its lines are no longer those that were reported.
      vscode.workspace.onDidChangeTextDocument((event) => event.contentChanges.length > 0 && this.marks.delete(event.document.uri)),
    ];
  }

  async find(folder: vscode.WorkspaceFolder): Promise<void> {
    const reply = await ask<DeadCode>(folder, "Finding dead code", ["dead-code"]);
    this.marks.clear();
    this.marks.set(
      reply.dead.flatMap((dead): [vscode.Uri, vscode.Diagnostic[]][] => {
        const lines = new vscode.Range(dead.start_line - 1, 0, dead.end_line - 1, Number.MAX_SAFE_INTEGER);
        const mark = new vscode.Diagnostic(lines, `${dead.name}: ${dead.reason}`, vscode.DiagnosticSeverity.Information);
        Object.assign(mark, { source: SOURCE, code: dead.target, tags: [vscode.DiagnosticTag.Unnecessary] });
        const uri = uriOf(folder, dead.path);
        return uri ? [[uri, [mark]]] : [];
      }),
    );
    void vscode.window.showInformationMessage(plain(reply.summary));
  }

  provideCodeActions(document: vscode.TextDocument, _: vscode.Range, context: vscode.CodeActionContext): vscode.CodeAction[] {
    return context.diagnostics
      .filter((mark) => mark.source === SOURCE)
      .map((mark) => {
        const action = new vscode.CodeAction(`Delete ${String(mark.code)}`, vscode.CodeActionKind.QuickFix);
        action.diagnostics = [mark];
        action.command = { command: "regraft.delete", title: action.title, arguments: [document.uri, mark.code] };
        return action;
      });
  }
}
