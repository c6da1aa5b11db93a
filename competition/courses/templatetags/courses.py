import secrets

from django import template
from django.conf import settings
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
def campus_name() -> str:
    """What campus sign-in is called here, or "" where there is none."""
    return str(settings.OIDC_NAME) if settings.OIDC_ISSUER else ""


@register.simple_tag
def form_id() -> str:
    """Lets `not_repeated` tell a reload from a second press of the button."""
    return format_html('<input type="hidden" name="form_id" value="{}">', secrets.token_hex(8))


@register.filter
def in_halves(code: str) -> str:
    return f"{code[: len(code) // 2]} {code[len(code) // 2 :]}"
