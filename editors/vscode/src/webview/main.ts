import type { View } from "../messages";
import { host, present } from "./dom";
import { impactPage } from "./impact";
import { previewPage } from "./preview";

window.addEventListener("message", ({ data }: MessageEvent<View>) => {
  const focused = (document.activeElement as HTMLElement | null)?.dataset["key"];
  const parts = data.kind === "preview" ? previewPage(data) : impactPage(data.impact);
  document.querySelector("main")?.replaceChildren(...present(parts));
  // The keyboard keeps its place when the page is drawn again.
  [...document.querySelectorAll("button")].find((button) => button.dataset["key"] === focused)?.focus({ preventScroll: true });
});

host.postMessage({ type: "ready" });
