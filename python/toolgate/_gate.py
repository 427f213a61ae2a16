"""A policy that can change, and the conversations under it."""

import json
import threading
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict, Unpack

from ._call import Call, Session, finish
from ._guard import Guardian
from ._model import Judge, Model
from ._notes import Note, NoteReading, dated, toml_of
from ._values import Decision, Json, Source, compact_json, json_text


class Changes(TypedDict, total=False):
    policy: str | None
    manifest: Json | None
    profile: str | None
    sources: Iterable[Source]
    switched_off: Iterable[str]
    notes: Iterable[Note]


def _kept(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with nothing in them that the caller can still change."""
    for name in options.keys() - Changes.__annotations__:
        raise TypeError(f"unknown option {name!r}")
    manifest, names = options["manifest"], options["switched_off"]
    if isinstance(names, str):
        raise TypeError("switched_off is a list of names")
    if isinstance(options["notes"], str | Mapping):
        raise TypeError("notes is a list")
    listed = None if manifest is None else json_text(manifest)
    return {
        **options,
        "manifest": listed,
        "sources": [*options["sources"]],
        "switched_off": [*names],
        "notes": [*map(dated, options["notes"])],
    }


def _sources_of(options: Mapping[str, Any]) -> list[Source]:
    kinds = [kind for kind in ("policy", "manifest", "profile") if options[kind] is not None]
    sources = [*(Source(kind, kind, options[kind]) for kind in kinds), *options["sources"]]
    if names := options["switched_off"]:
        # JSON is YAML too.
        profile = compact_json({"mnote": {"tools": {"disabled": names}}})
        sources.append(Source("profile", "switched_off", profile))
    if notes := options["notes"]:
        sources.append(Source("policy", "notes", toml_of(notes)))
    return sources


class Conversation(Guardian):
    """One user's conversation with an agent. A yes to an open call holds for the rest of it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        # It raises for a state that cannot be read.
        session.step("recall")

    def hear(self, prompt: str) -> None:
        """Takes in what the user has just said. It becomes the judge's task, and ends a loop."""
        self._session.step({"prompt": prompt})

    def save(self) -> str:
        """Text for `gate.conversation(saved)`. Keep it where the agent cannot write."""
        return self._session.state


class Gate(Guardian):
    """A loaded policy. Its guards and conversations follow every change. Threads may share it."""

    def __init__(
        self,
        policy: str | None = None,
        *,
        manifest: Json | None = None,
        profile: str | None = None,
        sources: Iterable[Source] = (),
        switched_off: Iterable[str] = (),
        notes: Iterable[Note] = (),
        model: Model | None = None,
        timeout: float = 30,
        memory_bytes: int = 256 << 20,
        fuel: int = 4_000_000_000,
    ) -> None:
        """Raises `PolicyError` if the policy, which is TOML text, or another source has errors.

        `timeout` is how many seconds the model may take. The component may use `memory_bytes` of
        memory, and about `fuel` instructions for each step.
        """
        # Hermes skips a plugin that it cannot import, so a broken wasmtime must fail only here.
        from ._guest import Guest

        # Wasmtime would take a negative size for no limit.
        if min(timeout, memory_bytes, fuel) <= 0:
            raise ValueError("timeout, memory_bytes and fuel must be above 0")
        texts = {"policy": policy, "manifest": manifest, "profile": profile}
        lists = {"sources": sources, "switched_off": switched_off, "notes": notes}
        self._options = _kept({**texts, **lists})
        self._changing = threading.RLock()
        self._guest = Guest(_sources_of(self._options), memory_bytes, fuel)
        self._judge = None if model is None else Judge(model, timeout)
        # A gate may serve many users, and one's yes is no answer of another's.
        self._session = Session(self._guest, self._judge, "history")

    def decide(self, request: Json, *, tighten_only: bool = False) -> Decision:
        """A bad request and every failure give a deny. It neither reads nor changes a history.

        With `tighten_only`, all but `tool_call` can only make the decision stricter.
        """
        return finish(self._alone(request, False, tighten_only).begin("person"))[1]

    async def decide_async(self, request: Json, *, tighten_only: bool = False) -> Decision:
        """The same, without holding up the event loop."""
        return (await self._alone(request, True, tighten_only).begin("person"))[1]

    def after_yes(self, shown: Decision, request: Json) -> Decision | None:
        """What stands against the request after a person's yes to `shown`, or None if it may run.

        The rules run again. A yes covers the same call and the objections that were shown.
        """
        action, now = finish(self._alone(request).answer("yes", "person", shown))
        return None if action == "run" else now

    def tools(self, caller: Json = "{}") -> list[dict[str, Any]]:
        """Every tool, and whether this caller may use it. Raises `ValueError` for a bad caller."""
        return list(json.loads(self._guest.tools(json_text(caller)))["tools"])

    def conversation(self, saved: str | None = None) -> Conversation:
        """Starts one, or goes on with one that was saved. Raises `ValueError` if it is damaged."""
        # To the component, an empty state is a new conversation.
        if saved == "":
            raise ValueError("the saved conversation cannot be read: it is empty")
        return Conversation(Session(self._guest, self._judge, "answers", saved or ""))

    def update(self, **changes: Unpack[Changes]) -> None:
        """Replaces the options that are given. After a `PolicyError`, the gate is as it was."""
        with self._changing:
            options = _kept({**self._options, **changes})
            self._guest.load(_sources_of(options))
            self._options = options

    @property
    def switched_off(self) -> list[str]:
        """The user's switches, to save and to pass as the option of this name."""
        return list(self._options["switched_off"])

    def switch_tool(self, name: str, is_on: bool) -> None:
        """A tool that the policy or the profile disables stays disabled."""
        if not isinstance(is_on, bool):
            raise TypeError("a tool is switched with True or False")
        with self._changing:
            others = [other for other in self.switched_off if other != name]
            self.update(switched_off=others if is_on else [*others, name])

    @property
    def notes(self) -> list[dict[str, Any]]:
        """The notes that were given at run time, to save and to pass as the option of this name."""
        return [*map(dated, self._options["notes"])]

    def explain_note(self, note: Note, language: Literal["en", "zh"] | None = None) -> NoteReading:
        """How the gate reads a note, in this language or else the note's own. It changes nothing.

        Raises `ValueError` for a note that the gate would refuse, such as a blank one.
        """
        return NoteReading._of(self._guest.read_note(json_text(dated(note)), language or ""))

    def add_note(self, note: Note) -> NoteReading:
        """Puts a note in force, in place of any with the same text, and explains it."""
        added = dated(note)
        reading = self.explain_note(added)
        with self._changing:
            self.update(notes=[*self._notes_but(added), added])
        return reading

    def lift_note(self, note: Note) -> bool:
        """Lifts the note with this text, and says whether there was one. The policy's own stay."""
        with self._changing:
            others = self._notes_but(dated(note))
            if was_there := others != self.notes:
                self.update(notes=others)
            return was_there

    def _notes_but(self, note: dict[str, Any]) -> list[dict[str, Any]]:
        return [other for other in self.notes if other["text"] != note["text"]]

    def _alone(self, request: Json, is_async: bool = False, tighten_only: bool = False) -> Call:
        session = Session(self._guest, self._judge, "nothing")
        return Call(session, lambda: request, is_async, tighten_only=bool(tighten_only))
