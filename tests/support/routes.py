"""Every route of the site, found from its URL configuration."""

import re

from django.urls import URLResolver, get_resolver


def routes(patterns=None, prefix="/"):
    """Such as "/c/<slug>/files/<name>"."""
    found = set()
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(entry.pattern))
        found |= routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else {route}
    return found


def address(route, **values):
    return re.sub(r"<(\w+)>", lambda slot: str(values[slot[1]]), route)
