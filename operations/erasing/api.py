from django.http import HttpRequest
from ninja import Field, Router

from memory.api.common import DATASET, FilledText, caller, dataset_for, one
from memory.api.revised import NO_OPTIONS, Reasoned, RevisedOut, options, revised_out
from memory.limits import SPEAKER_CHARACTERS
from memory.models import Role
from operations.erasing.sessions import erase_document, erase_speaker

router = Router(tags=["corrections"])


class SpeakerErasureIn(Reasoned):
    speaker: FilledText = Field(max_length=SPEAKER_CHARACTERS, description="A document's speaker, or an end user.")


@router.post(f"{DATASET}/documents/{{document_id}}/erase", response=RevisedOut)
def erase_a_document(request: HttpRequest, name: str, document_id: int, body: Reasoned = NO_OPTIONS) -> RevisedOut:
    """With its other versions, and whatever repeats its words. It cannot be undone."""
    dataset = dataset_for(request, name, Role.ADMIN)
    document = one(dataset.documents.defer("text"), document_id)
    return revised_out(dataset, erase_document(dataset, document, caller(request).username, **options(body)))


@router.post(f"{DATASET}/speakers/erase", response=RevisedOut)
def erase_a_speaker(request: HttpRequest, name: str, body: SpeakerErasureIn) -> RevisedOut:
    """Their documents and their sessions. It cannot be undone."""
    dataset, actor = dataset_for(request, name, Role.ADMIN), caller(request).username
    return revised_out(dataset, erase_speaker(dataset, body.speaker.strip(), actor, **options(body)))
