"""Django admin. Rows that only actions may change are read-only here, or the audit trail would miss the edit."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memory import models
from memory.access.credentials import revoke_key


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(models.Dataset)
class DatasetAdmin(ReadOnlyAdmin):
    """Its settings steer later verdicts and rankings, and change nothing that is already believed."""

    list_display = ["name", "policy", "revision", "created_at"]
    readonly_fields = ["name", "revision", "embedding_model"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return admin.ModelAdmin.has_change_permission(self, request, obj)

    def save_model(self, request: HttpRequest, obj: models.Dataset, form: Any, change: bool) -> None:
        obj.save(update_fields=form.changed_data)  # A whole save could wind the revision counter back.


@admin.register(models.Membership)
class MembershipAdmin(admin.ModelAdmin):
    list_display = ["user", "dataset", "role"]
    list_filter = ["dataset", "role"]


@admin.register(models.ApiKey)
class ApiKeyAdmin(ReadOnlyAdmin):
    list_display = ["name", "prefix", "created_at", "revoked_at"]
    exclude = ["digest"]
    actions = ["revoke"]

    @admin.action(description="Revoke the selected keys", permissions=["revoke"])
    def revoke(self, request: HttpRequest, keys: QuerySet[models.ApiKey]) -> None:
        for key in keys.filter(revoked_at=None):
            revoke_key(key.prefix)

    def has_revoke_permission(self, request: HttpRequest) -> bool:
        return admin.ModelAdmin.has_change_permission(self, request)


@admin.register(models.Document)
class DocumentAdmin(ReadOnlyAdmin):
    list_display = ["label", "dataset", "observed_at", "recorded_at", "withdrawn", "replaced", "discredited"]
    list_filter = ["dataset", "withdrawn", "replaced", "discredited"]
    search_fields = ["source", "speaker", "text"]


@admin.register(models.Passage)
class PassageAdmin(ReadOnlyAdmin):
    list_display = ["text", "document", "said_at"]
    search_fields = ["text"]


@admin.register(models.Belief)
class BeliefAdmin(ReadOnlyAdmin):
    list_display = ["text", "dataset", "kind", "state", "disputed", "successor", "weight", "importance"]
    list_filter = ["dataset", "kind", "state", "disputed"]
    list_select_related = ["dataset", "successor"]
    search_fields = ["text"]


@admin.register(models.Entity)
class EntityAdmin(ReadOnlyAdmin):
    list_display = ["name", "dataset", "aliases", "weight"]
    list_filter = ["dataset"]
    search_fields = ["name"]


@admin.register(models.Edge)
class EdgeAdmin(ReadOnlyAdmin):
    list_display = ["source", "kind", "target", "status", "confidence", "judged_by"]
    list_filter = ["dataset", "kind", "status"]
    list_select_related = ["source", "target"]


@admin.register(models.Conflict)
class ConflictAdmin(ReadOnlyAdmin):
    list_display = ["id", "dataset", "status", "outcome", "created_at"]
    list_filter = ["dataset", "status"]


@admin.register(models.Revision)
class RevisionAdmin(ReadOnlyAdmin):
    list_display = ["number", "dataset", "cause", "actor", "created_at"]
    list_filter = ["dataset", "cause"]


@admin.register(models.Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["id", "dataset", "state", "actor", "error", "updated_at"]
    list_filter = ["dataset", "state"]
