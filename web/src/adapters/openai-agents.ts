// The OpenAI Agents SDK.

import {
  getAllMcpTools,
  getClientToolSearchExecutor,
  Handoff,
  type MCPServer,
  type RunContext,
  type Tool,
} from "@openai/agents-core";
import { toFunctionToolName } from "@openai/agents-core/utils";

import type { Conversation } from "../conversation.js";
import type { Gate } from "../gate.js";
import type { Session } from "../session.js";
import { adapt, type AdapterOptions, type ToolCall } from "./adapter.js";
import { type AnyAgent, type AnyTool, type Guarding, guardTool } from "./openai-tool.js";
import { PausedCalls } from "./paused.js";

export type { AdapterOptions, ToolCall };

export interface AgentOptions extends AdapterOptions {
  /** The hosted tools, built-in tools and MCP servers that the agent may use with no gate, by name. */
  unguarded?: readonly string[] | undefined;
}

/** Whose gate an agent is behind, or a tool's `invoke`, which a copy of the tool shares. */
const guardians = new WeakMap<object, Session>();

/**
 * A copy of the agent, with its tools, its MCP servers' tools and the agents that it hands off to behind the gate.
 * Throws a `TypeError` for a tool that the gate could not stop, unless `unguarded` names it.
 */
export function guardAgent<Agent extends AnyAgent>(gate: Gate | Conversation, agent: Agent, options?: AgentOptions) {
  const guarding = guardingOf(gate, options);
  const { session, unguarded } = guarding;

  function isGuarded(thing: object, name: string): boolean {
    const guardian = guardians.get(thing);
    // One user's answers must not count for another's calls.
    if (guardian && guardian !== session) throw new TypeError(`"${name}" is guarded by another gate or conversation`);
    return Boolean(guardian);
  }

  function guardedTool(tool: Tool): Tool {
    if (tool.type !== "function" || isGuarded(tool.invoke, tool.name)) return tool;
    // Only `asTool` gives a tool `on`, and nothing leads from that tool back to its agent.
    if ("on" in tool) throw new TypeError(`"${tool.name}" runs an agent: call asTool on what guardAgent gives for it`);
    return marked(guarding, tool);
  }

  /** Handoffs may form a circle, so `copies` has each agent that is under way. */
  function copyOf(original: AnyAgent, copies = new Map<AnyAgent, AnyAgent>()): AnyAgent {
    const known = isGuarded(original, original.name) ? original : copies.get(original);
    if (known) return known;
    if (isSandboxAgent(original)) throw new TypeError(`the gate could not stop the sandbox of "${original.name}"`);
    const tools = original.hasExplicitToolConfig() || original.tools.length > 0;
    const copy = original.clone({ tools: tools ? original.tools.map(guardedTool) : undefined });
    copies.set(original, copy);
    guardians.set(copy, session);
    guarding.check(copy);
    copy.mcpServers.filter(({ name }) => !unguarded.includes(name)).forEach(requirePlainName);
    copy.handoffs = original.handoffs.map((to) =>
      to instanceof Handoff ? to.clone({ agent: copyOf(to.agent, copies) }) : copyOf(to, copies),
    );

    const clone = copy.clone.bind(copy);
    const asTool = copy.asTool.bind(copy) as (how: object) => AnyTool;
    copy.clone = (config) => copyOf(clone(config));
    // As a handoff does, such a tool only passes the work to an agent whose own tools are guarded.
    copy.asTool = ((how: object) => {
      const tool = asTool(how);
      guardians.set(tool.invoke, session);
      return tool;
    }) as AnyAgent["asTool"];
    copy.getMcpTools = async (...asked) =>
      (await Promise.all(copy.mcpServers.map((server) => toolsOf(server, copy, ...asked)))).flat();
    return copy;
  }

  /** The SDK's own list says neither whose a tool is, nor how its server spells its name. */
  async function toolsOf(server: MCPServer, owner: AnyAgent, ...[runContext, tracingParent]: McpArguments) {
    const { includeServerInToolNames, ...config } = owner.mcpConfig;
    const asked = { ...config, mcpServers: [server], agent: owner, runContext, tracingParent };
    if (unguarded.includes(server.name)) return getAllMcpTools({ ...asked, includeServerInToolNames });
    requirePlainName(server);
    const tools = (await getAllMcpTools(asked)) as AnyTool[];
    const listed = await server.listTools();
    return tools.map((tool) => {
      const [own, ...others] = listed.filter(({ name }) => toFunctionToolName(name) === tool.name);
      if (!own || others.length > 0) throw new TypeError(`"${tool.name}" is not exactly one tool of "${server.name}"`);
      const name = includeServerInToolNames ? toFunctionToolName(`mcp_${server.name}__${tool.name}`) : tool.name;
      return marked(guarding, { ...tool, name }, `mcp__${server.name}__${own.name}`);
    });
  }

  return copyOf(agent) as Agent;
}

type McpArguments = [RunContext, Parameters<AnyAgent["getMcpTools"]>[1]?];

/**
 * The same function tools, each behind the gate. A call that needs a person becomes one of the run's
 * `interruptions`, and a denied one gives the model the reason. Only tools that are enabled are offered.
 * A run throws a `TypeError` if their agent has hosted tools or MCP servers that `unguarded` does not name.
 */
export function guardTools<Tool extends AnyTool>(
  gate: Gate | Conversation,
  tools: readonly Tool[],
  options?: AgentOptions,
): Tool[] {
  const guarding = guardingOf(gate, options);
  return tools.map((tool) => marked(guarding, tool));
}

function marked<Tool extends AnyTool>(guarding: Guarding, tool: Tool, toolId?: string): Tool {
  const guarded = guardTool(guarding, tool, toolId);
  guardians.set(guarded.invoke, guarding.session);
  return guarded;
}

function guardingOf(gate: Gate | Conversation, { unguarded = [], ...options }: AgentOptions = {}) {
  // A string would name each of its parts.
  if (typeof unguarded === "string") throw new TypeError("unguarded must be a list of names");
  const adapter = adapt(gate, options);

  function check(agent: AnyAgent): void {
    const isOpen = (name: string) => !unguarded.includes(name);
    const others = agent.tools.filter((tool) => tool.type !== "function" && !onlyLoadsTools(tool));
    const open = [...others.map(nameOf), ...(isSandboxAgent(agent) ? ["sandbox"] : [])].find(isOpen);
    if (open) throw new TypeError(`the gate could not stop "${open}": remove it, or name it in \`unguarded\``);
    if (!guardians.has(agent) && agent.mcpServers.some(({ name }) => isOpen(name))) {
      throw new TypeError(`the mcpServers of "${agent.name}" pass no gate: use guardAgent`);
    }
  }

  return { ...adapter, calls: new PausedCalls(adapter.session), check, unguarded };
}

/** A hosted MCP server goes by its label. */
function nameOf(tool: Tool): string {
  const label: unknown = tool.type === "hosted_tool" && tool.providerData?.server_label;
  return typeof label === "string" ? label : tool.name;
}

/** A tool search finds the agent's own tools, unless it has an `execute`, which may make new ones. */
function onlyLoadsTools(tool: Tool): boolean {
  return tool.type === "hosted_tool" && tool.providerData?.type === "tool_search" && !getClientToolSearchExecutor(tool);
}

/** Its capabilities become tools as each run starts. */
function isSandboxAgent(agent: AnyAgent): boolean {
  return "capabilities" in agent;
}

/** With no `name`, a server goes by its command or its URL, which no rule could match and which may hold a key. */
function requirePlainName({ name }: MCPServer): void {
  if (!/^[\w-]+$/.test(name)) throw new TypeError("give each MCP server a name of letters, digits, - and _");
}
