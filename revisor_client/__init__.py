"""A typed client for Revisor, on the standard library alone."""

from revisor_client.client import Document, Revisor
from revisor_client.replies import Answer, Belief, Citation, Conflict, Fact, Job, Rating, Receipt
from revisor_client.transport import RevisorError

__all__ = [
    "Answer",
    "Belief",
    "Citation",
    "Conflict",
    "Document",
    "Fact",
    "Job",
    "Rating",
    "Receipt",
    "Revisor",
    "RevisorError",
]
