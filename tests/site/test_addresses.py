import socket
from types import SimpleNamespace

from competition.core.web import public_url
from competition.site import addresses


def test_serving_everywhere_names_the_classroom_s_network_first(settings, monkeypatch, tmp_path):
    cards = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "eth0": "10.0.0.9",
        "wlan0": "192.168.1.23",
    }
    entries = {
        name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in cards.items()
    }
    states = {name: SimpleNamespace(isup=name != "eth0") for name in cards}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: entries)
    monkeypatch.setattr("psutil.net_if_stats", lambda: states)
    # Set here, so that what `announce` changes is put back afterwards.
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS, settings.ADDRESS_FILE = (
        "",
        [],
        tmp_path / "address",
    )
    first, others = addresses.announce("0.0.0.0", 8000)
    assert "Students open http://192.168.1.23:8000/" in first
    assert others.endswith(": http://172.17.0.1:8000")
    assert public_url("/join") == "http://192.168.1.23:8000/join"
