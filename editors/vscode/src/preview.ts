/** The panel of one change. The server holds the change; the panel shows its page, and sends back the user's steps. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Message, PreviewView } from "./messages";
import { Panel } from "./panel";
import type { Progress, Review, Step } from "./reply";

export function showReviews(home: vscode.Uri, client: LanguageClient): void {
  const open = new Map<number, Preview>();
  client.onNotification("regraft/review", (review: Review) => {
    const preview = open.get(review.id) ?? new Preview(home, client, review, () => open.delete(review.id));
    open.set(review.id, preview);
    preview.update({ review });
  });
  client.onNotification("regraft/event", ({ id, event }: { id: number; event: Progress }) => open.get(id)?.advance(event));
  // A server that starts again knows none of them, and counts its own from 1.
  client.onDidChangeState(() => open.forEach((preview) => preview.panel.close()));
}

class Preview {
  readonly panel: Panel;
  private view: PreviewView;
  private running?: vscode.CancellationTokenSource;

  constructor(
    home: vscode.Uri,
    private readonly client: LanguageClient,
    review: Review,
    onClose: () => void,
  ) {
    this.view = { kind: "preview", review };
    this.panel = new Panel(home, vscode.Uri.parse(review.root), "Regraft Preview", (message) => this.receive(message));
    this.panel.onClose(() => {
      this.running?.cancel();
      onClose();
      if (client.isRunning()) {
        void client.sendNotification("regraft/closeReview", { id: review.id });
      }
    });
  }

  update(change: Partial<PreviewView>): void {
    this.view = { ...this.view, ...change };
    this.panel.show(this.view);
  }

  advance(progress: Progress): void {
    const gates = this.view.work?.gates;
    if (!gates) {
      return;
    }
    if (progress.event === "step") {
      return this.update({ work: { doing: progress.message, gates } });
    }
    const outcome = progress.event === "gate-ended" ? progress : { result: "running", summary: "" };
    // Evidence can send a plan through the gates again, and later gates' results then no longer hold.
    const known = gates.findIndex(({ gate }) => gate === progress.gate);
    const earlier = gates.slice(0, known < 0 ? undefined : known);
    this.update({ work: { doing: `Checking ${progress.gate}`, gates: [...earlier, { gate: progress.gate, ...outcome, problems: [] }] } });
  }

  private async receive(message: Message): Promise<void> {
    if (message.type === "cancel") {
      this.running?.cancel();
    } else if (message.type === "step" && !this.running && message.plan === this.view.review.plan?.id) {
      await this.take(message.step);
    }
  }

  private async take(step: Step): Promise<void> {
    this.running = new vscode.CancellationTokenSource();
    const { token } = this.running;
    this.update({ work: { doing: "Planning", gates: [] } });
    let { review } = this.view;
    try {
      review = await this.client.sendRequest<Review>("regraft/step", { id: review.id, step }, token);
    } catch (error) {
      if (!token.isCancellationRequested) {
        throw error;
      }
    } finally {
      this.running = undefined;
      this.update({ review, work: undefined });
    }
  }
}
