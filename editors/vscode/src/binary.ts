/** Running the binary: with an argument list, never a shell. */

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import type { Progress, Reply } from "./reply";

const OLDEST_VERSION = "0.1.0";
const INSTALL = "Install it with `cargo install --locked --path crates/regraft` or `pip install .` in Regraft's repository, or set `regraft.path`.";

export interface Run {
  input?: string;
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

export async function regraft<T extends Reply = Reply>(folder: vscode.WorkspaceFolder, args: string[], run: Run = {}): Promise<T> {
  if (!vscode.workspace.isTrusted) {
    throw new Error("Regraft runs the project's tests, so it works only in a trusted workspace.");
  }
  const binary = vscode.workspace.getConfiguration("regraft").get("path", "regraft");
  await checkVersion(binary);
  // A listener that is added later would never hear of it.
  if (run.signal?.aborted) {
    throw new Error("Cancelled.");
  }
  const { output, errors } = await execute(binary, ["--json", "--progress=json", "-C", folder.uri.fsPath, ...args], run);
  try {
    return JSON.parse(output) as T;
  } catch {
    throw new Error(run.signal?.aborted ? "Cancelled." : `Regraft gave no reply. ${errors}`);
  }
}

/** Runs a command that only reads or needs no preview, behind a notification that can cancel it. */
export async function ask<T extends Reply>(folder: vscode.WorkspaceFolder, title: string, args: string[]): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  const reply = await vscode.window.withProgress(options, (_, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    return regraft<T>(folder, args, { signal: controller.signal });
  });
  if (reply.error) {
    throw new Error(`${reply.error.message}. ${reply.error.hint}`);
  }
  return reply;
}

async function checkVersion(binary: string): Promise<void> {
  const { output } = await execute(binary, ["--version"], {});
  const version = /^regraft (\d+\.\d+\.\d+)/.exec(output)?.[1];
  if (version === undefined || version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) < 0) {
    throw new Error(`This extension needs Regraft ${OLDEST_VERSION} or newer, and \`${binary}\` is ${version ?? "something else"}. ${INSTALL}`);
  }
}

function execute(binary: string, args: string[], run: Run): Promise<{ output: string; errors: string }> {
  return new Promise((resolve, reject) => {
    // Not in the workspace, where a relative path or Windows' search could find a program of the project's.
    const child = spawn(binary, args, { cwd: homedir() });
    let [output, errors] = ["", ""];
    // An interrupt lets it end its tests and roll back; it then replies as usual.
    run.signal?.addEventListener("abort", () => child.kill("SIGINT"));
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    createInterface(child.stderr).on("line", (line) => {
      try {
        const progress = JSON.parse(line) as Progress;
        run.onProgress?.(progress);
      } catch {
        errors += `${line}\n`;
      }
    });
    child.on("error", () => reject(new Error(`Regraft was not found as \`${binary}\`. ${INSTALL}`)));
    child.on("close", () => resolve({ output, errors }));
    child.stdin.on("error", () => undefined).end(run.input);
  });
}
