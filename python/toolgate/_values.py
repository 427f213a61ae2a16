"""What goes into a gate, and what comes out."""

import hashlib
import json
import secrets
from dataclasses import dataclass, field
from typing import Any, Self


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
        review = json.loads(text)
        objections = tuple(
            Objection(one["kind"], one["subject"], one["message"]) for one in review["objections"]
        )
        approved = review["decision"] == "approve"
        return cls(
            approved, review["needs_human"], review["code"], review["reason"], objections, text
        )


def unreadable(cause: Exception) -> Decision:
    """For a request that cannot be handed to the component at all."""
    return _refusal("request", "rule", "invalid_request", f"The request is invalid: {cause}.")


def gate_failure(cause: Exception) -> Decision:
    """No person may overrule it, since the deny rules have not seen the call."""
    # Wasmtime puts the cause after the guest's stack.
    words = str(cause).strip().rpartition("\n")[2].strip()
    return _refusal("gate", "fallback", "internal_error", f"The gate failed: {words}.")


def _refusal(check: str, decided_by: str, code: str, reason: str) -> Decision:
    review: dict[str, Any] = {
        "schema_version": "tinadec.approval_decision.v1",
        "request_id": None,
        "decision": "deny",
        "needs_human": False,
        "decided_by": decided_by,
        "code": code,
        "reason": reason,
        "risk": "high",
        "trace": [{"check": check, "outcome": "deny"}],
        "decision_id": secrets.token_hex(16),
        "call_digest": hashlib.sha256().hexdigest(),
        "objections": [{"kind": code, "subject": reason, "message": reason}],
        "is_grave": True,
    }
    return Decision.from_json(json.dumps(review))
