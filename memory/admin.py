"""Django admin. Rows that only actions may change are read-only here, or the audit trail would miss the edit."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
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


@admin.register(models.Invitation)
class InvitationAdmin(ReadOnlyAdmin):
    list_display = ["dataset", "role", "note", "invited_by", "expires_at"]
    exclude = ["digest"]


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


@admin.register(models.Claim)
class ClaimAdmin(ReadOnlyAdmin):
    list_display = ["text", "document", "said_at"]
    search_fields = ["text"]


@admin.register(models.Belief)
class BeliefAdmin(ReadOnlyAdmin):
    list_display = ["text", "dataset", "kind", "state", "successor", "cause", "actor", "since", "weight", "importance"]
    list_filter = ["dataset", "kind", "state", "disputed"]
    list_select_related = ["dataset", "successor"]
    search_fields = ["text"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[models.Belief]:
        """With the revision that gave each belief its state."""
        made = models.Revision.objects.filter(dataset=OuterRef("dataset"), number=OuterRef("state_revision"))
        columns = {f"state_{name}": Subquery(made.values(name)) for name in ("cause", "actor", "created_at")}
        return super().get_queryset(request).annotate(**columns)

    def cause(self, belief: Any) -> str:
        return belief.state_cause

    def actor(self, belief: Any) -> str:
        return belief.state_actor

    @admin.display(ordering="state_created_at")
    def since(self, belief: Any) -> datetime:
        return belief.state_created_at


@admin.register(models.Investigation)
class InvestigationAdmin(ReadOnlyAdmin):
    list_display = ["question", "dataset", "withdrawn", "created_at"]
    list_filter = ["dataset"]
    search_fields = ["question"]


@admin.register(models.Source)
class SourceAdmin(ReadOnlyAdmin):
    list_display = ["name", "dataset", "trust"]
    list_filter = ["dataset"]


@admin.register(models.Entity)
class EntityAdmin(ReadOnlyAdmin):
    list_display = ["name", "dataset", "aliases", "weight", "merged_into"]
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
    list_display = ["number", "dataset", "cause", "actor", "reason", "undone_by", "created_at"]
    list_filter = ["dataset", "cause", "created_at"]
    search_fields = ["actor", "reason"]


@admin.register(models.Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["id", "dataset", "state", "actor", "error", "updated_at"]
    list_filter = ["dataset", "state"]
