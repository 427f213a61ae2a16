import { jsonText } from "./json.js";
import { type Note, tomlOf } from "./notes.js";

/** A file that goes into a policy. */
export interface Source {
  /**
   * `policy`, `tightening-policy`, `repository-policy`, `trusted-repository-policy`, `manifest`,
   * `server-manifest`, `profile` or `limits`.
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
  /** The tools that the user has switched off. */
  switchedOff?: readonly string[] | undefined;
  /** The user's notes, as `gate.notes` gives them. They count as the policy's own. */
  notes?: readonly (Note | string)[] | undefined;
  /** The language of reasons and of the listing. It outranks the policy's. */
  language?: "en" | "zh" | undefined;
}

/** The files that each of the given options stands for. */
export type Files = Partial<Record<keyof PolicyOptions, Source[]>>;

const FILES: { [Name in keyof PolicyOptions]-?: (value: NonNullable<PolicyOptions[Name]>) => readonly Source[] } = {
  policy: (text) => [{ kind: "policy", name: "policy", text }],
  manifest: (manifest) => [{ kind: "manifest", name: "manifest", text: jsonText(manifest) }],
  profile: (text) => [{ kind: "profile", name: "profile", text }],
  sources: (sources) => sources,
  switchedOff: (disabled) => {
    // JSON is YAML too.
    const profile = { kind: "profile", name: "switchedOff", text: jsonText({ mnote: { tools: { disabled } } }) };
    return disabled.length === 0 ? [] : [profile];
  },
  notes: (notes) => (notes.length === 0 ? [] : [{ kind: "policy", name: "notes", text: tomlOf(notes) }]),
  language: (language) => [{ kind: "policy", name: "language", text: `language = ${JSON.stringify(language)}` }],
};

export function filesOf(options: PolicyOptions): Files {
  const files: Files = {};
  for (const name in options) {
    if (!Object.hasOwn(FILES, name)) refuseUnknown({ [name]: true });
    const option = name as keyof PolicyOptions;
    const value = options[option];
    files[option] = value === undefined ? [] : FILES[option](value as never).map(checked);
  }
  return files;
}

function checked({ kind, name, text }: Source): Source {
  if (typeof text !== "string") throw new TypeError(`${name} must be a string: read files as "utf8"`);
  return { kind, name, text };
}

export function inOrder(files: Files): Source[] {
  return Object.keys(FILES).flatMap((option) => files[option as keyof Files] ?? []);
}

/** A misspelt option must not loosen the gate. */
export function refuseUnknown(rest: object): void {
  for (const name in rest) throw new TypeError(`unknown option "${name}"`);
}
