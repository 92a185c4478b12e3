import io
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import File, Form, Router, Status, UploadedFile

from memory.access.roles import require_may_create
from memory.api.common import DATASET, Text, caller, dataset_for, download
from memory.models import Role
from memory.shapes import DatasetOut, shape
from operations.transfer.exporting import export_dataset
from operations.transfer.importing import import_dataset
from operations.transfer.reading import read_export

router = Router(tags=["export and import"])
JSON_LINES = "application/x-ndjson"


@router.get(f"{DATASET}/export", response=str)
def export_a_dataset(request: HttpRequest, name: str) -> HttpResponse:
    """The dataset with its history and ratings, and the caller's own sessions. The owner gets everybody's."""
    file = io.BytesIO()
    export_dataset(dataset_for(request, name, Role.ADMIN), caller(request), file)
    return download(file.getvalue(), JSON_LINES, f"{name}.jsonl")


@router.post("/imports", response={201: DatasetOut})
def import_a_dataset(request: HttpRequest, file: File[UploadedFile], name: Form[Text | None] = None) -> Any:
    """Makes a new dataset from an export, under `name` or the name in the file. The caller becomes its admin."""
    user = caller(request)
    require_may_create(user)
    return Status(201, shape(DatasetOut, import_dataset(read_export(file), user, name or ""), role=Role.ADMIN))
