from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from ninja import Field, File, Form, Query, Router, Status, UploadedFile

from memory import limits
from memory.actions.files import remember_files
from memory.actions.remember import NewDocument, remember
from memory.api.common import DATASET, Body, FilledText, Moment, Text, caller, dataset_for, one
from memory.api.paging import Page, Paging
from memory.errors import RefusalError, TooLargeError
from memory.jobs.run import retry, wait_for
from memory.models import Job, Role
from memory.shapes import DocumentOut, JobOut, documents_out, job_out

router = Router(tags=["documents"])

# With `wait`, a job that fails is an error, so that no caller mistakes it for "no conflict".
JOB_REPLIES = {200: JobOut, 202: JobOut, 503: JobOut}


class DocumentFields(Body):
    source: Text | None = Field(None, max_length=limits.SOURCE_CHARACTERS, examples=["Board minutes"])
    speaker: Text | None = Field(None, max_length=limits.SPEAKER_CHARACTERS)
    observed_at: Moment | None = Field(None, description="When it was said. Without a zone, UTC.")
    external_id: Text | None = Field(None, max_length=1000, description="Sent again, it replaces the old version.")


class DocumentIn(DocumentFields):
    text: FilledText


class RememberIn(DocumentFields):
    """Either `documents`, in order of arrival, or one document's fields."""

    text: FilledText | None = Field(None, examples=["Project Falcon has a budget of 2 million euros."])
    documents: list[DocumentIn] | None = Field(None, min_length=1, max_length=limits.MAX_DOCUMENTS_PER_CALL)
    wait: bool = False


class DocumentWithText(DocumentOut):
    text: str


@router.post(f"{DATASET}/remember", response=JOB_REPLIES)
def remember_documents(request: HttpRequest, name: str, body: RememberIn) -> Any:
    """202 and a job. With `wait`, 200 and a receipt once the facts are stored, checked and revised."""
    dataset = dataset_for(request, name, Role.MEMBER)
    if body.documents is not None and (stray := [f for f in DocumentIn.model_fields if getattr(body, f) is not None]):
        raise RefusalError(stray[0], f"With `documents`, give `{stray[0]}` inside each document.")
    if body.documents is None and body.text is None:
        raise RefusalError("text", "Send `text`, or a list of `documents`.")
    documents = [new_document(each) for each in body.documents] if body.documents else [new_document(body)]
    return _reply(remember(dataset, documents, caller(request).username), wait=body.wait)


@router.post(f"{DATASET}/files", response=JOB_REPLIES)
def upload_files(
    request: HttpRequest,
    name: str,
    files: File[list[UploadedFile]],
    paths: Form[list[str] | None] = None,
    wait: Form[bool] = False,
) -> Any:
    """A file is known by its name, or by its entry in `paths`. Sent again after an edit, it replaces itself."""
    dataset = dataset_for(request, name, Role.MEMBER)
    if paths and len(paths) != len(files):
        raise RefusalError("paths", f"There are {len(files)} files but {len(paths)} paths.")
    named = zip(paths or [file.name or "" for file in files], (file.read() for file in files), strict=True)
    return _reply(remember_files(dataset, named, caller(request).username), wait=wait)


@router.get(f"{DATASET}/jobs", response=Page[JobOut])
def list_jobs(request: HttpRequest, name: str, paging: Query[Paging], state: Job.State | None = None) -> Any:
    """Newest first, without receipts."""
    jobs = dataset_for(request, name, Role.READER).jobs.order_by("-pk")
    jobs = jobs.filter(state=state) if state else jobs
    return paging.of(jobs, lambda page: [job_out(job, with_receipt=False) for job in page])


@router.get(f"{DATASET}/jobs/{{job_id}}", response=JobOut)
def get_job(request: HttpRequest, name: str, job_id: int) -> JobOut:
    return job_out(one(dataset_for(request, name, Role.READER).jobs.all(), job_id))


@router.post(f"{DATASET}/jobs/{{job_id}}/retry", response={202: JobOut})
def retry_job(request: HttpRequest, name: str, job_id: int) -> Any:
    job = one(dataset_for(request, name, Role.MEMBER).jobs.all(), job_id)
    retry(job)
    return Status(202, job_out(job))


@router.get(f"{DATASET}/documents", response=Page[DocumentOut])
def list_documents(request: HttpRequest, name: str, paging: Query[Paging], q: Text = "") -> Any:
    """Newest first. `q` keeps those whose source, speaker or text holds it."""
    documents = dataset_for(request, name, Role.READER).documents.defer("text").order_by("-pk")
    if q := q[:200]:
        documents = documents.filter(Q(source__icontains=q) | Q(speaker__icontains=q) | Q(text__icontains=q))
    return paging.of(documents, documents_out)


@router.get(f"{DATASET}/documents/{{document_id}}", response=DocumentWithText)
def get_document(request: HttpRequest, name: str, document_id: int) -> DocumentWithText:
    document = one(dataset_for(request, name, Role.READER).documents.all(), document_id)
    return DocumentWithText(**dict(documents_out([document])[0]), text=document.text)


def new_document(fields: DocumentIn | RememberIn) -> NewDocument:
    text = fields.text or ""
    if len(text) > limits.MAX_TEXT_CHARACTERS:
        raise TooLargeError("text", f"A document may have {limits.MAX_TEXT_CHARACTERS:,} characters. Split it.")
    labels = {name: (getattr(fields, name) or "").strip() for name in ("source", "speaker", "external_id")}
    return NewDocument(text=text, observed_at=fields.observed_at, **labels)


def _reply(job: Job, *, wait: bool) -> Any:
    if not wait:
        return Status(202, job_out(job))
    job = wait_for(job)
    return Status(200 if job.state == Job.State.DONE else 503, job_out(job))
