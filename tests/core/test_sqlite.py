from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from django.db import IntegrityError
from django.db.utils import ConnectionHandler


def test_a_writer_gives_up_its_turn_however_its_transaction_ends(tmp_path, django_db_blocker):
    options = {"transaction_mode": "IMMEDIATE", "timeout": 20}
    database = {"ENGINE": "competition.core.sqlite", "NAME": tmp_path / "db", "OPTIONS": options}
    connections = ConnectionHandler({"default": database})

    def write(number):
        with closing(connections["default"]) as connection, connection.cursor() as cursor:
            with suppress(IntegrityError):
                cursor.execute("INSERT INTO numbers VALUES (-1)")
            cursor.execute("BEGIN IMMEDIATE")
            cursor.execute("INSERT INTO numbers VALUES (%s)", [number])
            if number % 3 < 2:
                [connection.commit, connection.rollback][number % 3]()

    with django_db_blocker.unblock(), closing(connections["default"]) as connection:
        connection.cursor().execute("CREATE TABLE numbers (n UNIQUE)")
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(write, range(12)))
        kept = connection.cursor().execute("SELECT n FROM numbers ORDER BY n").fetchall()
    assert [n for (n,) in kept] == [-1, 0, 3, 6, 9]
