"""An adapter for the OpenAI Agents SDK."""

import copy
import inspect
import json
from collections.abc import Iterable, Iterator, MutableMapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import agents
from agents import Agent, FunctionTool, Handoff, RunConfig, RunContextWrapper, Runner, Tool
from agents.tool import maybe_invoke_function_tool_failure_error_function
from agents.tool_context import ToolContext

from ._adapter import Adapter, Context, Recent, Succeeded, refusal
from ._arguments import Converted, check_types, params_of
from ._call import Call
from ._gate import Conversation, Gate
from ._guard import arguments_by_name
from ._model import Model, Prompt
from ._values import Decision

__all__ = ["guard_agent", "guard_tools", "judge_of"]

A = TypeVar("A", bound=Agent[Any])
_HARMLESS = (agents.ToolSearchTool, agents.ProgrammaticToolCallingTool)
"""These only find or call the agent's other tools."""


def judge_of(model: agents.Model | str) -> Model:
    """Makes a gate's `model` of anything that an `Agent` takes for one."""

    async def judge(prompt: Prompt) -> str:
        messages: Any = prompt.messages
        # It cannot know whether the run that it serves may be traced.
        config = RunConfig(tracing_disabled=True)
        result = await Runner.run(Agent("toolgate", model=model), messages, run_config=config)
        return str(result.final_output)

    return judge


def guard_agent(
    gate: Gate | Conversation,
    agent: A,
    *,
    context: Context | None = None,
    succeeded: Succeeded | None = None,
    decisions: MutableMapping[str, Decision] | None = None,
    unguarded: Iterable[str] = (),
) -> A:
    """A copy of the agent, with its function tools and its MCP servers' tools behind the gate.

    Raises `TypeError` for a hosted tool, and for another agent in its reach that passes no gate,
    unless `unguarded` has the name. The other keywords are those of `guard_tools`.
    """
    keeper = _Keeper(Adapter(gate, context, succeeded, unguarded), _held(decisions))
    kind: Any = type(agent)

    # Unlike an attribute, a class outlives `clone`.
    class Guarded(kind, _GuardedAgent):  # type: ignore[misc]
        async def get_all_tools(self, run_context: RunContextWrapper[Any]) -> list[Tool]:
            keeper.check(self)
            tools = [*map(keeper.guarded, await super().get_all_tools(run_context))]
            return [tool for tool in tools if keeper.offers(tool)]

    guarded = agent.clone(tools=[*map(keeper.guarded, agent.tools)], handoffs=[*agent.handoffs])
    guarded.__class__ = Guarded
    keeper.check(guarded)
    return guarded  # type: ignore[return-value]


def guard_tools(
    gate: Gate | Conversation,
    tools: Iterable[FunctionTool],
    *,
    context: Context | None = None,
    succeeded: Succeeded | None = None,
    decisions: MutableMapping[str, Decision] | None = None,
    unguarded: Iterable[str] = (),
) -> list[Any]:
    """The same function tools, each behind the gate.

    A call that needs a person becomes one of the run's `interruptions`, and a denied one gives the
    model the reason. `decisions` holds the decision on each call that has yet to run, by its id.
    To resume a run in another process, pass a mapping that lasts, or else save the conversation.

    If their agent also has MCP servers or hosted tools, its run raises `TypeError` before the
    model is called, unless `unguarded` has their names.
    """
    keeper = _Keeper(Adapter(gate, context, succeeded, unguarded), _held(decisions))
    guarded = []
    for tool in tools:
        if not isinstance(tool, FunctionTool):
            raise TypeError(f"{tool!r} is no function tool, so the gate could not stop it")
        guarded.append(keeper.guarded(tool))
    return guarded


class _GuardedAgent:
    """Marks what `guard_agent` gives."""


def _held(decisions: MutableMapping[str, Decision] | None) -> MutableMapping[str, Decision]:
    return Recent() if decisions is None else decisions


@dataclass
class _Keeper:
    """What the tools that were guarded together share."""

    adapter: Adapter
    decisions: MutableMapping[str, Decision]
    converted: Recent[tuple[str, str, str], Converted] = field(default_factory=Recent)
    """A default such as a new id must be the same when the call is judged and when it runs."""

    def guarded(self, tool: Tool) -> Tool:
        if not isinstance(tool, FunctionTool):
            self.check_tool(tool)
            return tool
        if getattr(tool, "_toolgate", None) is self.adapter.gate:
            return tool
        guarded = copy.copy(tool)
        guard = _Guard(self, tool, guarded)
        guarded.is_enabled, guarded.needs_approval = guard.is_enabled, guard.needs_approval
        guarded.on_invoke_tool = guard
        vars(guarded)["_toolgate"] = self.adapter.gate
        return guarded

    def offers(self, tool: Tool) -> bool:
        return not isinstance(tool, FunctionTool) or bool(self.adapter.offered([_id_of(tool)]))

    def check_tool(self, tool: Tool) -> None:
        if not isinstance(tool, (FunctionTool, *_HARMLESS)):
            self.adapter.cannot_guard(tool.name, f"the {type(tool).__name__}")

    def check(self, agent: Agent[Any]) -> None:
        """Each agent that this one can start must be guarded too, or have nothing to guard."""
        seen, waiting = {id(agent)}, [*_reach_of(agent)]
        while waiting:
            name, other = waiting.pop()
            if isinstance(other, _GuardedAgent) or (other is not None and id(other) in seen):
                continue
            seen.add(id(other))
            if type(other) is Agent and not other.tools and not other.mcp_servers:
                waiting += _reach_of(other)
            else:
                self.adapter.cannot_guard(name, "the agent", "Pass it through guard_agent first")


@dataclass(eq=False)
class _Guard:
    """Stands in for a tool's `is_enabled`, `needs_approval` and `on_invoke_tool`."""

    keeper: _Keeper
    inner: FunctionTool
    outer: FunctionTool
    """The tool as the agent has it, whose name counts."""

    def __agents_bind_function_tool__(self, copied: FunctionTool) -> Self:
        """The SDK calls this for each copy, such as the one that `tool_namespace` renames."""
        guard = replace(self, outer=copied)
        for hook in ("is_enabled", "needs_approval"):
            if getattr(getattr(copied, hook), "__self__", None) is self:
                setattr(copied, hook, getattr(guard, hook))
        return guard

    def __repr__(self) -> str:
        return f"<guard of {_id_of(self.outer)}>"

    async def is_enabled(self, run: RunContextWrapper[Any], agent: Any) -> bool:
        if not isinstance(agent, _GuardedAgent):
            for tool in agent.tools:
                self.keeper.check_tool(tool)
            for server in agent.mcp_servers:
                self.keeper.adapter.cannot_guard(server.name, "the MCP server", "Use guard_agent")
        return self.keeper.offers(self.outer) and await _holds(self.inner.is_enabled, run, agent)

    async def needs_approval(
        self, run: RunContextWrapper[Any], sent: dict[str, Any], call_id: str
    ) -> bool:
        # The SDK may ask again after a yes, and the question that was shown must stand.
        if self._has_yes(run, call_id):
            return True
        text = json.dumps(sent, ensure_ascii=False)
        converted = self.keeper.converted[call_id, _id_of(self.outer), text] = self._convert(text)
        call = self._call(call_id, converted)
        action, self.keeper.decisions[call_id] = await call.begin("person")
        if action != "run" or converted.error is not None:
            return action == "ask_person"
        with call.waiting():
            params = copy.deepcopy(converted.params)
            return await _holds(self.inner.needs_approval, run, params, call_id)

    async def __call__(self, run: ToolContext[Any], arguments: str) -> Any:
        keeper, call_id, tool_id = self.keeper, run.tool_call_id, _id_of(self.outer)
        held = keeper.decisions
        shown = held.pop(call_id) if call_id in held else keeper.adapter.gate.question(call_id)
        try:
            text = json.dumps(json.loads(arguments or "{}"), ensure_ascii=False)
        except json.JSONDecodeError as error:
            return f"The arguments are not valid JSON: {error}"
        converted = keeper.converted.pop((call_id, tool_id, text), None) or self._convert(text)
        call = self._call(call_id, converted)
        reason = await refusal(call, shown, "yes" if self._has_yes(run, call_id) else "nothing")
        if reason is not None:
            return reason

        def outcome(output: object) -> tuple[object, bool | None]:
            return output, False if converted.error else keeper.adapter.succeeded(tool_id, output)

        return await call.run(lambda: self._invoke(run, text, converted), outcome)

    async def _invoke(self, run: ToolContext[Any], text: str, converted: Converted) -> Any:
        if (error := converted.error) is None:
            run._function_tool_arguments = converted.values
            return await self.inner.on_invoke_tool(run, text)
        told = await maybe_invoke_function_tool_failure_error_function(
            function_tool=self.outer, context=run, error=error
        )
        if told is None:
            raise error
        return told

    def _convert(self, text: str) -> Converted:
        """Has the SDK convert the arguments, as it does before it calls a decorated function."""
        sent = json.loads(text)
        invoker: Any = self.inner.on_invoke_tool
        if isinstance(invoker, _Guard):
            return invoker._convert(text)
        try:
            if not hasattr(self.inner, "__wrapped__"):
                check_types(sent, self.inner.params_json_schema)
                return Converted(sent)
            # The SDK has no public way to do this. If its private one changes, the call fails.
            convert = invoker.prepare_arguments(text, self.outer.name).owner
            prepared = convert(text, self.outer.name)
            schema = inspect.getclosurevars(convert).nonlocals["schema"]
            run = [None] if schema.takes_context else []
            given = schema.signature.bind(*run, *prepared.args, **prepared.kwargs)
            named = dict([*arguments_by_name(given).items()][len(run) :])
        except Exception as error:  # noqa: BLE001 - the tool's own policy on failures gets it
            return Converted(sent, error=error)
        return Converted(params_of(named, sent, schema.params_pydantic_model), prepared)

    def _call(self, call_id: str, converted: Converted) -> Call:
        binding = self.outer._mcp_tool_binding
        server = binding[0] if binding else None
        return self.keeper.adapter.call(call_id, _id_of(self.outer), converted.params, True, server)

    def _has_yes(self, run: RunContextWrapper[Any], call_id: str) -> bool:
        return run.is_tool_approved(self.outer.qualified_name, call_id) is True


def _id_of(tool: FunctionTool) -> str:
    if binding := tool._mcp_tool_binding:
        return f"mcp__{binding[0]}__{binding[1]}"
    return tool.qualified_name


def _reach_of(agent: Agent[Any]) -> Iterator[tuple[str, Any]]:
    """The agents that it hands off to or uses as tools, by name. None for one that is hidden."""
    for handoff in agent.handoffs:
        if isinstance(handoff, Handoff):
            yield handoff.agent_name, handoff._agent_ref() if handoff._agent_ref else None
        else:
            yield handoff.name, handoff
    for tool in agent.tools:
        if other := getattr(tool, "_agent_instance", None):
            yield other.name, other


async def _holds(setting: Any, *arguments: object) -> bool:
    """A tool's own setting is a value or a function, which may be async."""
    value = setting(*arguments) if callable(setting) else setting
    return bool(await value if inspect.isawaitable(value) else value)
