from django.http import HttpRequest
from ninja import Field, Router

from memory.access.forgettable import Forgetter
from memory.access.roles import has_role
from memory.access.visibility import Caller, visible_to
from memory.api.common import DATASET, EndUserName, FilledText, caller, dataset_for, one
from memory.api.revised import ALL_VERSIONS, Id, OfVersions, Reasoned, RevisedOut, options, revised_out
from memory.errors import RefusalError
from memory.limits import SPEAKER_CHARACTERS
from memory.models import Role
from operations.erasing.actions import erase_document, erase_file
from operations.erasing.forgetting import forget
from operations.erasing.people import erase_end_user, erase_speaker
from sessions_app.privacy import visible_for

router = Router(tags=["corrections"])


class PersonErasureIn(Reasoned):
    """Either `speaker` or `end_user`."""

    speaker: FilledText | None = Field(
        None,
        max_length=SPEAKER_CHARACTERS,
        examples=["ana"],
        description="A speaker of shared documents or a person who signs in, in any case. An end user of exactly "
        "this name goes too.",
    )
    end_user: EndUserName | None = Field(None, description="An end user's exact name.")
    key: FilledText | None = Field(
        None, max_length=200, description="Their key's name or prefix, if two keys have one."
    )
    spare_end_user: bool = Field(False, description="With `speaker`: leave an end user of that name alone.")


class ForgetIn(Reasoned):
    fact_id: Id
    end_user: EndUserName | None = Field(None, description="Who asks. Only what was sent for them is erased.")
    key: FilledText | None = Field(None, max_length=200, description="For an admin, if two keys have that end user.")


@router.post(f"{DATASET}/forget", response=RevisedOut)
def forget_a_fact(request: HttpRequest, name: str, body: ForgetIn) -> RevisedOut:
    """Erase the caller's claims of it, and no more of their documents. An admin who names no end user erases
    everybody's. It cannot be undone."""
    dataset, user = dataset_for(request, name, Role.MEMBER), caller(request)
    if has_role(dataset, user, Role.ADMIN):
        visible = visible_to(Caller.naming(dataset, user, body.end_user, body.key))
    else:
        visible = visible_for(dataset, user, body.end_user)
    forgotten = forget(Forgetter(visible, for_end_user=bool(body.end_user)), [body.fact_id], **options(body))
    return revised_out(dataset, forgotten, visible)


@router.post(f"{DATASET}/documents/{{document_id}}/erase", response=RevisedOut)
def erase_a_document(request: HttpRequest, name: str, document_id: int, body: OfVersions = ALL_VERSIONS) -> RevisedOut:
    """With its other versions, its repeats and an email's attachments. It cannot be undone."""
    dataset, actor = dataset_for(request, name, Role.ADMIN), caller(request).username
    document = one(dataset.documents.defer("text"), document_id)
    erased = erase_document(dataset, document, actor, only_this_version=body.only_this_version, **options(body))
    return revised_out(dataset, erased)


@router.post(f"{DATASET}/files/{{file_id}}/erase", response=RevisedOut)
def erase_a_file(request: HttpRequest, name: str, file_id: int, body: OfVersions = ALL_VERSIONS) -> RevisedOut:
    """Every document that was read from it, in all its versions. It cannot be undone."""
    dataset, actor = dataset_for(request, name, Role.ADMIN), caller(request).username
    file = one(dataset.files.defer("original"), file_id)
    erased = erase_file(dataset, file, actor, only_this_version=body.only_this_version, **options(body))
    return revised_out(dataset, erased)


@router.post(f"{DATASET}/speakers/erase", response=RevisedOut)
def erase_a_speaker(request: HttpRequest, name: str, body: PersonErasureIn) -> RevisedOut:
    """All that a speaker or an end user said, with their sessions, guidance and ratings. It cannot be undone."""
    dataset, actor = dataset_for(request, name, Role.ADMIN), caller(request).username
    if body.spare_end_user and (body.end_user or body.key):
        raise RefusalError("spare_end_user", "It goes with `speaker` alone.")
    if body.end_user and not body.speaker:
        return revised_out(dataset, erase_end_user(dataset, body.end_user, actor, key=body.key, **options(body)))
    if body.end_user or not body.speaker:
        raise RefusalError("speaker", "Send either `speaker` or `end_user`.")
    erased = erase_speaker(
        dataset, body.speaker, actor, key=body.key, spare_end_user=body.spare_end_user, **options(body)
    )
    return revised_out(dataset, erased)
