from django.urls import URLPattern, URLResolver, path

from memory.pages.home import home
from memory.pages.views import page_route

urlpatterns: list[URLPattern | URLResolver] = [
    path("", home, name="home"),
    page_route("graph"),
    *map(page_route, ["review", "audit", "corrections", "investigations", "scoreboard", "changes"]),
]
