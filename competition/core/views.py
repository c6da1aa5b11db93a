import sys

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views import defaults
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from competition.core.charts import vega_bundle
from competition.core.errors import OUTAGE, is_outage
from competition.core.middleware import refuse
from competition.core.models import Job


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    Job.objects.exists()  # uploads need the database, but not the broker
    return HttpResponse("ok", content_type="text/plain")


@login_not_required
@require_safe
@cache_control(public=True, max_age=86_400)
def vega(request: HttpRequest) -> HttpResponse:
    headers = {"Content-Encoding": "gzip"}
    return HttpResponse(
        vega_bundle(), content_type="text/javascript; charset=utf-8", headers=headers
    )


def server_error(request: HttpRequest) -> HttpResponse:
    if not is_outage(sys.exception()):
        return defaults.server_error(request)
    return refuse(request, 503, OUTAGE)
