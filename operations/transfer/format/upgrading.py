"""From the records of one version to those of the next, as the migrations do for a store."""

from typing import Any

from operations.transfer.format import version_2
from operations.transfer.format.parts import Records

Rows = dict[str, dict[int, dict[str, Any]]]


def from_1_to_2(old: Records) -> Records:
    """`old` has been checked, and is left as it is. What only a store can work out is left to `upgrade_due`."""
    rows: Rows = {kind: {pk: each.model_dump() for pk, each in records.items()} for kind, records in old.items()}
    rows["claim"] = rows.pop("passage")
    rows["passage"] = _passages_of(rows["claim"], rows["document"])
    _name_senders(rows)
    for edge in rows["edge"].values():
        edge["claim_id"] = edge.pop("passage_id")
    for revision in rows["revision"].values():
        for change in revision["changes"]:
            change["kind"] = "claim" if change["kind"] == "passage" else change["kind"]
    for dataset in rows["dataset"].values():
        dataset["upgrade_due"] = True
    return {
        kind: {pk: record.model_validate(fields) for pk, fields in rows.get(kind, {}).items()}
        for kind, record in version_2.RECORDS.items()
    }


def _passages_of(claims: dict[int, dict[str, Any]], documents: dict[int, dict[str, Any]]) -> dict[int, dict[str, Any]]:
    """Each stretch of text that claims quote becomes a passage."""
    names = ("document_id", "start", "end", "quote")
    spans = {pk: tuple(claim[name] for name in names) for pk, claim in claims.items()}
    ids = {span: pk for pk, span in enumerate(sorted(set(spans.values())), 1)}
    for pk, claim in claims.items():
        claim["passage_id"] = ids[spans[pk]]
        del claim["quote"]
    return {
        pk: {"id": pk, **dict(zip(names, span, strict=True))}
        | {name: documents[span[0]][name] for name in ("speaker", "observed_at")}
        for span, pk in ids.items()
    }


def _name_senders(rows: Rows) -> None:
    """A job's actor is its sender's name. Version 1 lists a sender only if they have a session, so the rest are added:
    whose end user said something is told by the key that sent it."""
    users = {user["name"]: pk for pk, user in rows["user"].items()}
    unlisted = {job["actor"] for job in rows["job"].values()} - users.keys() - {""}
    for pk, name in enumerate(sorted(unlisted), max(users.values()) + 1):
        users[name], rows["user"][pk] = pk, {"id": pk, "name": name, "role": None}
    for job in rows["job"].values():
        job["sender_id"] = users.get(job["actor"])
    for document in rows["document"].values():
        document["sender_id"] = rows["job"][document["job_id"]]["sender_id"]
