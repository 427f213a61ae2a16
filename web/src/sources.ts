import { jsonText } from "./json.js";

/** A file that goes into a policy. */
export interface Source {
  /**
   * `policy`, `repository-policy`, `trusted-repository-policy`, `manifest`, `server-manifest`,
   * `profile` or `limits`.
   */
  kind: string;
  /** Stands in messages. */
  name: string;
  text: string;
}

export interface PolicyOptions {
  /** TOML, such as `extends = "coding"`. With none, each request brings all its own settings. */
  policy?: string | undefined;
  /** An mnote manifest or an MCP `tools/list` result, as an object or JSON text. */
  manifest?: object | string | undefined;
  /** A Hermes profile, in YAML. */
  profile?: string | undefined;
  /** More files, read after those above. */
  sources?: readonly Source[] | undefined;
}

export function sourcesOf({ policy, manifest, profile, sources = [], ...unknown }: PolicyOptions): Source[] {
  refuseUnknown(unknown);
  const texts = { policy, manifest: manifest === undefined ? undefined : jsonText(manifest), profile };
  const named = Object.entries(texts).flatMap(([kind, text]) => (text === undefined ? [] : { kind, name: kind, text }));
  return [...named, ...sources].map(({ kind, name, text }) => {
    if (typeof text !== "string") throw new TypeError(`${name} must be a string: read files as "utf8"`);
    return { kind, name, text };
  });
}

/** A misspelt option must not loosen the gate. */
export function refuseUnknown(rest: object): void {
  for (const name in rest) throw new TypeError(`unknown option "${name}"`);
}
