/** The connection to `regraft lsp`, which does all the work. It is started with an argument list, never a shell. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { type ApplyWorkspaceEditParams, LanguageClient, RevealOutputChannelOn, TextDocumentEdit } from "vscode-languageclient/node";

const INSTALL = "Install it with `cargo install --locked --path crates/regraft` or `pip install .` in Regraft's repository, or set `regraft.path`.";

export class Server {
  private starting?: Promise<LanguageClient>;
  private readonly watcher = vscode.workspace.createFileSystemWatcher("**/*");
  private readonly log = vscode.window.createOutputChannel("Regraft");

  /** `home` is the extension's folder. `listen` is given each new client before it starts. */
  constructor(
    private readonly home: vscode.Uri,
    private readonly listen: (client: LanguageClient) => void,
  ) {}

  /** After a failure, the next call tries again. */
  client(): Promise<LanguageClient> {
    this.starting ??= this.start().catch((error: unknown) => {
      this.starting = undefined;
      throw error;
    });
    return this.starting;
  }

  /** Whatever the server is checking is cancelled, and never made. */
  async stop(): Promise<void> {
    const client = await this.starting?.catch(() => undefined);
    this.starting = undefined;
    await client?.dispose();
  }

  private async start(): Promise<LanguageClient> {
    const settings = vscode.workspace.getConfiguration("regraft");
    const bundled = vscode.Uri.joinPath(this.home, "bin", process.platform === "win32" ? "regraft.exe" : "regraft").fsPath;
    const command = settings.get<string>("path") || (existsSync(bundled) ? bundled : "regraft");
    // Not in the workspace, where a relative path or Windows' search could find a program of the project's.
    const options = { cwd: homedir() };
    await promisify(execFile)(command, ["lsp", "--help"], options).catch(() => {
      throw new Error(`Regraft was not found as \`${command}\`, or is too old to have \`regraft lsp\`. ${INSTALL}`);
    });
    const client = new LanguageClient(
      "regraft",
      "Regraft",
      { command, args: ["lsp"], options },
      {
        // Every file, since a change also reaches manifests, templates and docs.
        documentSelector: [{ scheme: "file" }],
        initializationOptions: { input: true, panel: true, regraft: { ...settings } },
        synchronize: { configurationSection: "regraft", fileEvents: this.watcher },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onRequest("regraft/input", ({ prompt, value }: { prompt: string; value: string }) => input(prompt, value));
    this.listen(client);
    await client.start();
    client.onRequest("workspace/applyEdit", (params: ApplyWorkspaceEditParams) => applyEdit(client, params));
    return client;
  }
}

export async function input(prompt: string, value: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ prompt, value, ignoreFocusOut: true }))?.trim();
}

/** In place of the library's own handler, which does not mark the edit as a refactoring for `files.refactoring.autoSave`. */
async function applyEdit(client: LanguageClient, { edit }: ApplyWorkspaceEditParams): Promise<{ applied: boolean }> {
  const converted = await client.protocol2CodeConverter.asWorkspaceEdit(edit);
  const isOutdated = ({ textDocument: { uri, version } }: TextDocumentEdit) => {
    const name = vscode.Uri.parse(uri).toString();
    const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === name);
    return open !== undefined && (version === null ? open.isDirty : open.version !== version);
  };
  if (edit.documentChanges?.filter(TextDocumentEdit.is).some(isOutdated)) {
    return { applied: false };
  }
  return { applied: await vscode.workspace.applyEdit(converted, { isRefactoring: true }) };
}
