import { decide } from "./decide.js";

onmessage = async ({ data }: MessageEvent<string>) => {
  postMessage((await decide(data)).code);
};
