from django.conf import settings
from django.urls import URLPattern, URLResolver, path
from django.views.generic import RedirectView

from memory.pages.accounts import account, join
from memory.pages.home import home
from memory.pages.views import page_route

urlpatterns: list[URLPattern | URLResolver] = [
    path("", home, name="home"),
    path("account", account, name="account"),
    path("join/<secret>", join, name="join"),
    # Browsers ask for this on pages that name no icon, such as the admin's.
    path("favicon.ico", RedirectView.as_view(url=f"{settings.STATIC_URL}logo.svg")),
    page_route("graph"),
    *map(page_route, ["review", "audit", "corrections", "investigations", "scoreboard", "changes"]),
]
