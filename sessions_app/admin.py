from django.contrib import admin

from memory.admin import ReadOnlyAdmin
from sessions_app.models import Answer, Guidance, Session


@admin.register(Session)
class SessionAdmin(ReadOnlyAdmin):
    list_display = ["title", "dataset", "user", "end_user", "updated_at"]
    list_filter = ["dataset"]


@admin.register(Answer)
class AnswerAdmin(ReadOnlyAdmin):
    list_display = ["query", "status", "session", "created_at"]
    list_filter = ["session__dataset", "status"]


@admin.register(Guidance)
class GuidanceAdmin(ReadOnlyAdmin):
    list_display = ["content", "section", "state", "user", "session", "helpful", "harmful"]
    list_filter = ["dataset", "section", "state"]
