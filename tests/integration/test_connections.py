"""Many web processes on a PostgreSQL with its default of 100 connections."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.support.server import Server, free_port
from tests.support.services import Postgres, Redis

pytestmark = pytest.mark.integration


def test_twelve_processes_leave_connections_for_the_workers(tmp_path):
    import psycopg  # of the department extra

    with Postgres() as postgres, Redis() as redis:
        server = Server(
            tmp_path, "--processes", "12", DATABASE_URL=postgres.url, BROKER_URL=redis.url
        )

        def status(_):
            with requests.Session() as session:
                session.trust_env = False
                return session.get(f"{server.url}/healthz").status_code

        with server, ThreadPoolExecutor(150) as pool:
            assert set(pool.map(status, range(900))) == {200}
            with psycopg.connect(postgres.url) as database:
                counting = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = 'holdout'"
                assert 12 < database.execute(counting).fetchone()[0] <= 60
        refused = server.run("serve", "--port", free_port(), "--processes", 16)
        assert "Raise its max_connections" in refused.stderr
