import "toolgate/tools-panel";

import { decide } from "./decide.js";

const request = await (await fetch("/request.json")).text();
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const inWorker = new Promise<string>((resolve) => {
  worker.onmessage = ({ data }: MessageEvent<string>) => resolve(data);
});
worker.postMessage(request);
const panel = customElements.get("toolgate-tools") ? "defined" : "missing";
document.body.textContent = `page: ${(await decide(request)).code}, worker: ${await inWorker}, panel: ${panel}`;
