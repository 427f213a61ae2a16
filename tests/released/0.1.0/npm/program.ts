// A program written against the npm package 0.1.0. It uses every export of the main entry point, and
// writes out each type in full, as a user's own mocks and wrappers do.

import {
  type ApprovalRequest,
  type Caller,
  checkPolicy,
  type Context,
  createGate,
  type DecideOptions,
  type Decision,
  DeniedError,
  type Gate,
  type GateOptions,
  type GuardedCall,
  type GuardOptions,
  type ListedTool,
  type Listing,
  loadWasm,
  type Model,
  ModelError,
  openAiModel,
  type OpenAiOptions,
  PolicyError,
  type PolicyOptions,
  type Problem,
  type Prompt,
  type Source,
} from "toolgate";

const APPROVAL = `{"reason": "Fine.", "decision": "approve"}`;

function same<T>(found: T, expected: T): void {
  const [a, b] = [JSON.stringify(found), JSON.stringify(expected)];
  if (a !== b) throw new Error(`expected ${b}, found ${a}`);
}

async function thrown<E>(kind: new (...args: never[]) => E, act: () => unknown): Promise<E> {
  try {
    await act();
  } catch (error) {
    if (error instanceof kind) return error;
    throw error;
  }
  throw new Error(`expected a ${kind.name}`);
}

const limits: Source = { kind: "limits", name: "limits.json", text: `{"nesting": 32}` };
const files: PolicyOptions = {
  policy: `delegation_mode = true\nmax_auto_risk = "medium"`,
  manifest: {
    tools: [
      { name: "look", description: "Reads.", capabilityScope: ["page.read"], annotations: { readonly: true } },
      { name: "save", annotations: { readonly: false, destructive: false, requiresApproval: true } },
      { name: "purge", annotations: { readonly: false, destructive: true } },
    ],
  },
  profile: "mnote:\n  tools:\n    disabled: [purge]\n",
  sources: [limits],
};

const caller: Caller = {
  workspace_root: "/work",
  cwd: "/work",
  home: "/home/dev",
  current_branch: "main",
  capability_scope: ["page.read"],
  permission_level: "read_write",
  ai_access_scope: { permission_level: "read_write" },
  ai_can_write: true,
  workspace_readonly: false,
  dry_run: false,
  idempotency_key: "k1",
  gate_paths: ["/gate"],
  resolved_paths: null,
};
const context: Context = { request_id: "r1", caller };
const call = (tool_id: string): ApprovalRequest => ({ ...context, tool_call: { tool_id, params: { page: 1 } } });

const wholeRequest: ApprovalRequest = {
  ...call("save"),
  schema_version: "tinadec.approval_request.v1",
  tool_spec: { tool_id: "save", summary: "Saves.", constraints: ["mutating=true"] },
  risk_profile: {
    tool_id: "save",
    risk: "medium",
    mutating: true,
    reversible: true,
    remote_impact: false,
    requires_approval: true,
    confirm_field: null,
    hard_rules: { must_deny: false, matched_deny: [], matched_auto_approve: [] },
  },
  task_context: {
    goal: "Tidy up",
    current_task_node: "Save",
    progress_summary: "Edited",
    allowed_scope: { paths: ["."], branches: ["main"], remotes: [] },
  },
  session_evidence: {
    recent_tool_results: [{ tool_id: "look", success: true, summary: "ok" }],
    consecutive_failures: 0,
    loop_guard: { should_continue: true, reason: null, repeat_call_count: 0 },
  },
  user_policy: {
    delegation_mode: true,
    delegation_level: "medium",
    max_auto_risk: "medium",
    never_auto: ["purge"],
    notes: "Save often.",
    auto_approve_hints: ["saves"],
  },
  model_constraints: { allowed_decisions: ["approve", "deny"], deny_when_uncertain: true },
};

/** Its types fail to compile if a field is lost, a field becomes required or a set of words grows. */
function copyOf(from: Decision): Decision {
  const decision: "approve" | "deny" = from.decision;
  const decided_by: "rule" | "model" | "fallback" = from.decided_by;
  const risk: "low" | "medium" | "elevated" | "high" | "critical" = from.risk;
  const trace: { check: string; outcome: "pass" | "approve" | "deny" | "person" }[] = from.trace;
  const request_id: string | null = from.request_id;
  const needs_human: boolean = from.needs_human;
  const texts: Record<"schema_version" | "code" | "reason" | "decision_id" | "call_digest", string> = from;
  const { schema_version, code, reason, decision_id, call_digest } = texts;
  return {
    schema_version,
    request_id,
    decision,
    needs_human,
    decided_by,
    code,
    reason,
    risk,
    trace,
    decision_id,
    call_digest,
  };
}

async function decisions(gate: Gate): Promise<void> {
  const read = copyOf(await gate.decide(call("look")));
  same([read.decision, read.needs_human, read.decided_by, read.risk], ["approve", false, "rule", "low"]);
  same([read.schema_version, read.request_id, read.code], ["tinadec.approval_decision.v1", "r1", "no_approval_needed"]);
  same([read.decision_id.length, read.call_digest.length, read.trace.at(-1)?.outcome], [32, 64, "approve"]);
  same((await gate.decide(JSON.stringify(wholeRequest))).code, "model_approved");
  const options: DecideOptions = { signal: new AbortController().signal, model: undefined, tightenOnly: true };
  same((await gate.decide(call("purge"), options)).code, "tool_disabled");
  same((await gate.decide("{")).code, "invalid_request");
}

async function models(gate: Gate, url: string): Promise<void> {
  const error = new ModelError("invalid", "cut");
  const kind: "unavailable" | "invalid" = error.kind;
  same([error.name, kind, error.message], ["ModelError", "invalid", "cut"]);
  same((await gate.decide(call("save"), { model: () => Promise.reject(error) })).code, "model_invalid");
  for (const api of ["chat", "completion"] as const) {
    const options: OpenAiOptions = { url: new URL(url), model: "judge", apiKey: "key", api };
    same((await gate.decide(call("save"), { model: openAiModel(options) })).code, "model_approved");
  }
  const { messages, chatml, verdict_schema } = gate.prompt(call("look"));
  const prompt: Prompt = { messages: messages.map(({ role, content }) => ({ role, content })), chatml, verdict_schema };
  same([prompt.messages[0]?.role, chatml.startsWith("<|im_start|>"), verdict_schema[0]], ["system", true, "{"]);
  same((await thrown(DeniedError, () => gate.prompt("{"))).decision.code, "invalid_request");
}

async function listing(gate: Gate): Promise<void> {
  const look: ListedTool = {
    name: "look",
    description: "Reads.",
    scope: ["page.read"],
    annotations: { readonly: true, destructive: false, idempotent: false, requiresApproval: false },
    status: "available",
    enabled: true,
    unavailableReason: null,
    unavailableMessage: null,
  };
  const expected: Listing = { tools: [look] };
  const found = gate.tools(caller).tools.find(({ name }) => name === "look");
  for (const key of [
    "name",
    "description",
    "scope",
    "status",
    "enabled",
    "unavailableReason",
    "unavailableMessage",
  ] as const) {
    same(found?.[key], expected.tools[0]?.[key]);
  }
  for (const key of ["readonly", "destructive", "requiresApproval"] as const)
    same(found?.annotations[key], look.annotations[key]);
  same(gate.tools().tools.find(({ name }) => name === "look")?.unavailableReason, "tool_capability_missing");
  await thrown(TypeError, () => gate.tools(`{"unknown": 1}`));
}

async function guards(): Promise<void> {
  const gate = await createGate(files);
  const tool = ({ page }: { page: number }, { decision, request, signal }: GuardedCall) =>
    `${request.tool_call.tool_id} ${page} ${decision.code} ${String(signal?.aborted)}`;
  const options: GuardOptions<{ page: number }> = {
    context: () => context,
    confirm: (decision: Decision, { page }) => Promise.resolve(decision.needs_human && page === 1),
  };
  const save = gate.guard("save", tool, options);
  same(await save({ page: 1 }, { signal: new AbortController().signal }), "save 1 model_unavailable false");
  same(await gate.guard("look", tool, { context })({ page: 2 }), "look 2 no_approval_needed undefined");
  const { name, message, decision } = await thrown(DeniedError, () => save({ page: 2 }));
  same([name, message], ["DeniedError", decision.reason]);

  // A user's own tests make these themselves.
  const mock: GuardedCall = { decision: copyOf(decision), request: call("save"), signal: undefined };
  same(tool({ page: 3 }, mock), "save 3 model_unavailable undefined");
  same(new DeniedError(mock.decision).message, message);
  same(await options.confirm?.(mock.decision, { page: 1 }), true);
}

async function problems(): Promise<void> {
  same(await checkPolicy(files), []);
  const bad: PolicyOptions = { policy: "\nnever_autos = []" };
  const found: Problem[] = await checkPolicy(bad);
  const copies = found.map(({ is_error, source, line, message, help }): Problem => ({
    is_error,
    source,
    line,
    message,
    help,
  }));
  same(
    copies.map(({ is_error, source, line }) => [is_error, source, line]),
    [[true, "policy", 2]],
  );
  const error = await thrown(PolicyError, () => createGate(bad));
  same([error.name, error.problems, error.message], ["PolicyError", found, new PolicyError(copies).message]);
}

/** The server at `modelUrl` approves every call. */
export async function main(modelUrl: string): Promise<string> {
  await loadWasm();
  const model: Model = ({ chatml }: Prompt, { signal }) => (chatml.includes("save") && !signal.aborted ? APPROVAL : "");
  const options: GateOptions = { ...files, model, timeoutMs: 60_000 };
  const gate: Gate = await createGate(options);
  await decisions(gate);
  await models(gate, modelUrl);
  await listing(gate);
  await guards();
  await problems();
  return "passed";
}
