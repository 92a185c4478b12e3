from django.contrib import admin

from feedback.models import Rating
from memory.admin import ReadOnlyAdmin


@admin.register(Rating)
class RatingAdmin(ReadOnlyAdmin):
    list_display = ["answer", "score", "text", "alpha", "updated_at"]
    list_filter = ["answer__session__dataset", "score"]
