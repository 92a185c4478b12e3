import io
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from language.limits import MAX_FILE_BYTES
from memory.access.end_users import required_end_user
from memory.access.roles import require_may_create
from memory.api.common import DATASET, EndUserName, FilledText, Text, caller, dataset_for, download
from memory.errors import RefusalError, TooLargeError
from memory.limits import FILE_SIZE
from memory.models import Role
from memory.shapes import DatasetOut, shape
from operations.transfer.end_users import export_end_user
from operations.transfer.exporting import export_dataset
from operations.transfer.importing import import_dataset
from operations.transfer.reading import read_export

router = Router(tags=["export and import"])
JSON_LINES = "application/x-ndjson"


class Whose(Schema):
    end_user: EndUserName | None = Field(None, description="Exports only what this end user said.")
    key: FilledText | None = Field(None, description="Their key's name or prefix, where several keys have that name.")


@router.get(f"{DATASET}/export", response=str)
def export_a_dataset(request: HttpRequest, name: str, whose: Query[Whose]) -> HttpResponse:
    """The dataset with its history and ratings, and the caller's own sessions. The owner gets everybody's.
    With `end_user`, one JSON object with all that they said, and nothing else."""
    dataset = dataset_for(request, name, Role.ADMIN)
    if whose.end_user is not None:
        end_user = required_end_user(dataset, caller(request), whose.end_user, whose.key)
        return download(export_end_user(end_user), "application/json", f"{name}-end-user.json")
    if whose.key is not None:
        raise RefusalError("end_user", "`key` tells whose end user is meant. Give `end_user` too.")
    file = io.BytesIO()
    export_dataset(dataset, caller(request), file)
    return download(file.getvalue(), JSON_LINES, f"{name}.jsonl")


@router.post("/imports", response={201: DatasetOut})
def import_a_dataset(request: HttpRequest, file: File[UploadedFile], name: Form[Text | None] = None) -> Any:
    """Makes a new dataset from an export, under `name` or the name in the file. The caller becomes its admin."""
    user = caller(request)
    require_may_create(user)
    if (file.size or 0) > MAX_FILE_BYTES:
        raise TooLargeError("file", f"The file is larger than {FILE_SIZE}. On the server, use `revisor import`.")
    return Status(201, shape(DatasetOut, import_dataset(read_export(file), user, name or ""), role=Role.ADMIN))
