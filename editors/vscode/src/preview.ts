/** One change, from its preview to its write. The binary does all the work. */

import type * as vscode from "vscode";
import { regraft } from "./binary";
import type { Message, PreviewView } from "./messages";
import { Panel } from "./panel";
import type { Operation, Progress } from "./reply";
import { saveAll } from "./workspace";

export class Preview {
  private readonly panel: Panel;
  private view: PreviewView = { kind: "preview", gates: [], applied: false };
  private running?: AbortController;

  constructor(
    home: vscode.Uri,
    private readonly folder: vscode.WorkspaceFolder,
    private readonly operation: Operation,
  ) {
    this.panel = new Panel(home, folder, "Regraft Preview", (message) => this.receive(message));
  }

  async start(): Promise<void> {
    try {
      await this.plan();
    } catch (error) {
      this.panel.close();
      throw error;
    }
  }

  /** As a recipe, so that nothing that the user typed can be read as a flag. */
  private plan(): Promise<void> {
    return this.run(["run", "-", "--dry-run"], JSON.stringify({ operations: [this.operation] }));
  }

  private async receive(message: Message): Promise<void> {
    if (message.type === "cancel") {
      return this.running?.abort();
    }
    if (this.view.applied || !(await saveAll(this.folder))) {
      return;
    }
    const plan = this.view.shown?.plan;
    if (message.type === "again") {
      await this.plan();
    } else if ("id" in message && message.id === plan?.id) {
      await this.run(["apply", plan.id, ...(message.type === "check" ? ["--check"] : [])]);
    } else if ("site" in message && plan?.undecided.some(({ site }) => site === message.site)) {
      await this.run(["apply", plan.id, "--dry-run", `--${message.type}=${message.site}`]);
    }
  }

  private async run(args: string[], input?: string): Promise<void> {
    if (this.running) {
      return;
    }
    this.running = new AbortController();
    this.update({ step: "Planning", gates: [], error: undefined });
    try {
      const onProgress = (progress: Progress) => this.advance(progress);
      const reply = await regraft(this.folder, args, { input, onProgress, signal: this.running.signal });
      const shown = reply.plan ? reply : this.view.shown;
      this.update({ shown, error: reply.error, gates: reply.gates, applied: reply.status === "applied" });
    } finally {
      this.running = undefined;
      this.update({ step: undefined });
    }
  }

  private advance(progress: Progress): void {
    if (progress.event === "step") {
      return this.update({ step: progress.message });
    }
    const outcome = progress.event === "gate-ended" ? progress : { result: "running", summary: "" };
    // Evidence can send a plan through the gates again, and later gates' results then no longer hold.
    const known = this.view.gates.findIndex(({ gate }) => gate === progress.gate);
    const earlier = this.view.gates.slice(0, known < 0 ? undefined : known);
    this.update({ step: `Checking ${progress.gate}`, gates: [...earlier, { gate: progress.gate, ...outcome, problems: [] }] });
  }

  private update(change: Partial<PreviewView>): void {
    this.view = { ...this.view, ...change };
    this.panel.show(this.view);
  }
}
