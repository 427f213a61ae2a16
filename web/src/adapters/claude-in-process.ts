// The tools of `createSdkMcpServer`. Their server converts a call's arguments only after the hooks have seen them.

import type { Options, PreToolUseHookInput } from "@anthropic-ai/claude-agent-sdk";

import { messageOf } from "../errors.js";

interface RegisteredTool {
  description?: string;
}

/** What an `McpServer` has, though it declares both private. Nothing public converts without running the tool. */
interface Server {
  _registeredTools: Record<string, RegisteredTool>;
  validateToolInput(tool: RegisteredTool, input: unknown, name: string): Promise<unknown>;
}

/** The gate cannot tell what the tool would get. The message is for the model. */
export class UnreadableCall extends Error {}

export class InProcessTools {
  readonly #servers: [name: string, server: Server][];

  constructor(servers: Options["mcpServers"] = {}) {
    this.#servers = Object.entries(servers).flatMap(([name, config]): [string, Server][] => {
      if (config.type !== "sdk") return [];
      const server = Object(config.instance) as Partial<Server>;
      if (server._registeredTools && server.validateToolInput) return [[name, server as Server]];
      throw new TypeError(`the gate cannot read the tools of "${name}": make the server with createSdkMcpServer`);
    });
  }

  /** The arguments as the tool will get them, and its description. Any other tool's call is as it was sent. */
  async read({
    tool_name,
    tool_input,
    mcp_server,
  }: Pick<PreToolUseHookInput, "tool_name" | "tool_input" | "mcp_server">): Promise<{
    params: unknown;
    description?: string | undefined;
  }> {
    const [found, ...others] = this.#servers.flatMap(([serverName, server]) =>
      Object.entries(server._registeredTools)
        .filter(([name]) => `mcp__${spelled(serverName)}__${spelled(name)}` === tool_name)
        .map(([name, tool]) => ({ server, name, tool })),
    );
    if (!found && mcp_server?.source !== "sdk") return { params: tool_input };
    if (!found || others.length > 0) {
      throw new UnreadableCall(`${tool_name} is not exactly one tool of the mcpServers that withGate was given.`);
    }
    const { server, name, tool } = found;
    try {
      // A conversion may change its input in place. A tool with no schema gets no arguments.
      const params = (await server.validateToolInput(tool, structuredClone(tool_input), name)) ?? {};
      return { params, description: tool.description };
    } catch (error) {
      throw new UnreadableCall(messageOf(error));
    }
  }
}

/** As Claude Code writes a part of a tool's name. */
function spelled(name: string): string {
  return name.replace(/[^\w-]/g, "_");
}
