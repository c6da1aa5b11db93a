from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, include, path

from competition.core import views
from competition.site.api import api

APPS = ("courses", "definition", "submissions", "refits", "leaderboard", "debrief", "organize")

api_urls = api.urls
for pattern in api_urls[0]:
    if isinstance(pattern, URLPattern):
        login_not_required(pattern.callback)  # the API asks for a token instead

handler500 = views.server_error
urlpatterns = [
    path("api/v1/", api_urls),
    path("healthz", views.health, name="health"),
    path("vega.js", views.vega, name="vega"),
    *(path("", include(f"competition.{app}.urls")) for app in APPS),
]
