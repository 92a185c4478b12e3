from django.conf import settings
from django.urls import URLPattern, URLResolver, path
from django.views.generic import RedirectView

from memory.pages.accounts import account, join
from memory.pages.home import home
from memory.pages.views import document_page, entity_page, import_page, page_route

urlpatterns: list[URLPattern | URLResolver] = [
    path("", home, name="home"),
    path("account", account, name="account"),
    path("import", import_page, name="import"),
    path("join/<secret>", join, name="join"),
    # Browsers ask for this on pages that name no icon, such as the admin's.
    path("favicon.ico", RedirectView.as_view(url=f"{settings.STATIC_URL}logo.svg")),
    path("datasets/<name>/documents/<int:pk>", document_page, name="document"),
    path("datasets/<name>/entities/<int:pk>", entity_page, name="entity"),
    *map(page_route, ["graph", "documents", "entities", "settings"]),
    *map(page_route, ["review", "audit", "corrections", "investigations", "scoreboard", "changes", "end-users"]),
]
