"""Approves AI agents' tool calls on the user's behalf, with toolgate's component in a sandbox."""

from ._gate import Conversation, Gate
from ._model import Model, Prompt
from ._notes import Note, NoteReading
from ._values import Decision, DeniedError, Objection, PolicyError, Problem, Source

__all__ = [
    "Conversation",
    "Decision",
    "DeniedError",
    "Gate",
    "Model",
    "Note",
    "NoteReading",
    "Objection",
    "PolicyError",
    "Problem",
    "Prompt",
    "Source",
]
