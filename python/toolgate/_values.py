"""What goes into a gate, and what comes out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

Json = Mapping[str, Any] | str
"""An object, or its JSON text. Text reaches the gate untouched."""


@dataclass(frozen=True)
class Source:
    """A file that goes into a policy. `name` stands in messages."""

    kind: str
    name: str
    text: str


@dataclass(frozen=True)
class Problem:
    source: str
    line: int | None
    message: str
    help: str | None

    def __str__(self) -> str:
        place = f"{self.source}:{self.line}" if self.line else self.source
        return f"{place}: {self.message}" + (f" ({self.help})" if self.help else "")


class PolicyError(ValueError):
    """A policy, manifest or profile has errors."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


@dataclass(frozen=True)
class Objection:
    """One reason why rules do not approve a call."""

    kind: str
    subject: str
    message: str


@dataclass(frozen=True)
class Decision:
    """The gate's answer. It is true only if the call may run."""

    approved: bool
    needs_human: bool
    """True on a deny that a person may overrule."""
    code: str
    reason: str
    objections: tuple[Objection, ...]
    json: str = field(repr=False)
    """The whole review, with every field of `tinadec.approval_decision.v1`."""

    def __bool__(self) -> bool:
        return self.approved

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls._of(json.loads(text), text)

    @classmethod
    def _of(cls, review: dict[str, Any], text: str) -> Self:
        objections = tuple(
            Objection(one["kind"], one["subject"], one["message"]) for one in review["objections"]
        )
        approved = review["decision"] == "approve"
        return cls(
            approved, review["needs_human"], review["code"], review["reason"], objections, text
        )


class DeniedError(Exception):
    """The gate refused. The message is the decision's reason, which is meant for the agent."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return self.decision.reason


def json_text(value: Json) -> str:
    text = value if isinstance(value, str) else json.dumps(dict(value), allow_nan=False)
    # It fails for half of a surrogate pair.
    text.encode()
    return text


def compact_json(value: object) -> str:
    """It is npm's very text, since a remembered answer holds under one policy."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
