"""The notes that a user gives at run time, as data. Only the component reads what they say."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from ._values import compact_json, json_text

Note = Mapping[str, Any] | str
"""A text, or the keys of a policy's `[[note]]`. A gate knows a note by its text."""


@dataclass(frozen=True)
class NoteReading:
    """How the gate reads a note."""

    is_understood: bool
    """If false, the judge or a person weighs the note."""
    explanation: tuple[str, ...]
    """Sentences to show the user, as text."""
    unread: tuple[str, ...]
    """The parts of the note that the gate did not understand."""
    until: str | None
    """When the note ends, in RFC 3339."""
    rules: tuple[dict[str, Any], ...]
    """The same in the keys of a `[[note]]`. They are in force only if the note is understood."""

    @classmethod
    def _of(cls, text: str) -> Self:
        read = json.loads(text)
        explanation, unread, rules = (
            tuple(read[key]) for key in ("explanation", "unread", "rules")
        )
        return cls(read["is_understood"], explanation, unread, read["until"], rules)


def dated(given: Note) -> dict[str, Any]:
    """A copy that says when it was written."""
    note = {"text": given} if isinstance(given, str) else given
    if not isinstance(note, Mapping) or not isinstance(note.get("text"), str):
        raise TypeError("a note is a text, or a dictionary that has one")
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    return dict(json.loads(json_text({**note, "written": note.get("written", now)})))


def toml_of(notes: Iterable[Mapping[str, Any]]) -> str:
    lines = []
    for note in notes:
        lines.append("[[note]]\n")
        lines += [f"{compact_json(key)} = {compact_json(value)}\n" for key, value in note.items()]
    # The one character that a string may hold in JSON and not in TOML.
    return "".join(lines).replace("\x7f", "\\u007f")
