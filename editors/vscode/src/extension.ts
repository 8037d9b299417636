/** The commands. The extension is a client of the binary's JSON, and writes nothing itself. */

import * as vscode from "vscode";
import { ask } from "./binary";
import { DeadCodeMarks } from "./deadCode";
import { Panel } from "./panel";
import { Preview } from "./preview";
import * as questions from "./questions";
import type { Impact } from "./reply";
import { folderOf, plain, reporting, saveAll, targetAt } from "./workspace";

type Command = (folder: vscode.WorkspaceFolder, uri?: vscode.Uri, target?: unknown) => Promise<unknown>;

export function activate(context: vscode.ExtensionContext): void {
  const home = context.extensionUri;
  const deadCode = new DeadCodeMarks();
  const previewing =
    (question: questions.Question): Command =>
    async (folder, uri) => {
      const operation = await question(folder, uri);
      return operation && new Preview(home, folder, operation).start();
    };

  const commands: Record<string, Command> = {
    rename: previewing(questions.rename),
    move: previewing(questions.move),
    moveFile: previewing(questions.moveFile),
    changeSignature: previewing(questions.changeSignature),
    transform: previewing(questions.transform),
    renameAddress: previewing(questions.renameAddress),
    delete: (folder, _, target) => new Preview(home, folder, { op: "delete-symbol", targets: [target] }).start(),
    deadCode: (folder) => deadCode.find(folder),
    impact: async (folder) => {
      const impact = await ask<Impact>(folder, "Finding users", ["impact", "--", targetAt(folder, questions.activeEditor())]);
      new Panel(home, folder, "Regraft Impact").show({ kind: "impact", impact });
    },
    undo: async (folder) => {
      const { summary } = await ask(folder, "Undoing", ["undo"]);
      void vscode.window.showInformationMessage(plain(summary));
    },
  };

  context.subscriptions.push(...deadCode.register());
  for (const [name, command] of Object.entries(commands)) {
    const run = (resource?: unknown, target?: unknown) =>
      reporting(async () => {
        const uri = resource instanceof vscode.Uri ? resource : undefined;
        const folder = await folderOf(uri);
        return folder && (await saveAll(folder)) && command(folder, uri, target);
      });
    context.subscriptions.push(vscode.commands.registerCommand(`regraft.${name}`, run));
  }
}
