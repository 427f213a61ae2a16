import { createGate, type GateOptions } from "toolgate";

/** `look` passes, `post` goes to the judge, `erase` goes to a person, and the diary is denied to all. */
export const POLICY = `
extends = "mnote"
manifest.write_protocol = false
tools = { look.effect = "read", erase.effect = "destructive", post.effect = "write" }
rule = [{ action = "deny", params.name = "diary", reason = "The diary is private." }]`;

export const ALWAYS_ASK = { policy: `never_auto = "erase"${POLICY}` };

export const notesGate = (options?: GateOptions) => createGate({ policy: POLICY, ...options });
