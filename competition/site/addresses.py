"""The address under which other people reach a running server."""

import ipaddress
import socket

import psutil
from django.conf import settings

EVERYWHERE = ("0.0.0.0", "::")
VIRTUAL = ("docker", "br-", "veth", "virbr", "vboxnet", "vmnet", "vethernet", "utun", "tun", "tap")


def announce(host: str, port: int) -> list[str]:
    """Make links and QR codes use the right address, and return the lines that tell of it."""
    if settings.PUBLIC_URL:
        return [f"Holdout is at {settings.PUBLIC_URL}/ (listening on {host}:{port})."]
    hosts = (_own_addresses() or ["127.0.0.1"]) if host in EVERYWHERE else [host]
    first, *others = (
        f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}" for name in hosts
    )
    settings.ADDRESS_FILE.write_text(first)
    if host in ("127.0.0.1", "localhost", "::1"):
        return [f"Holdout is at {first}/ for this computer only. Ctrl-C stops it."]
    # Links come from PUBLIC_URL and never from the request, so any name for this machine will do.
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = first, ["*"]
    lines = [f"Students open {first}/ from the same network. Ctrl-C stops it."]
    if others:
        lines.append(f"If they can't, set HOLDOUT_URL to one of: {', '.join(others)}")
    return lines


def _own_addresses() -> list[str]:
    """The likeliest to be the classroom's network first."""
    states = psutil.net_if_stats()
    found = [
        (name.lower().startswith(VIRTUAL), ipaddress.ip_address(entry.address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name in states and states[name].isup
    ]
    ordered = sorted(found, key=lambda item: (item[0], item[1].is_link_local))
    return [str(address) for _, address in ordered if not address.is_loopback]
