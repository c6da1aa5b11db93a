from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def campus_name() -> str:
    """What campus sign-in is called here, or "" where there is none."""
    return str(settings.OIDC_NAME) if settings.OIDC_ISSUER else ""


@register.filter
def in_halves(code: str) -> str:
    return f"{code[: len(code) // 2]} {code[len(code) // 2 :]}"
