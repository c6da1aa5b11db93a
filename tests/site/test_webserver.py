"""What a real server does with a body, by its headers."""

import http.client
import json
import re
import socket
import threading
import time
from types import SimpleNamespace

import pytest
from django.utils import timezone

from competition.core.arrival import arrived_at
from competition.core.models import Job
from competition.core.queue import claim
from competition.site import servers
from competition.site.webserver.connection import last_byte_at
from competition.site.webserver.server import Server
from tests.support.tables import line_predictions

SUBMIT = "/api/v1/competitions/line/submissions"


@pytest.fixture(scope="module")
def people(server):
    [teacher], [ada] = server.add("teacher", organizer=True), server.add("ada")
    teacher.create_course([ada])
    teacher.open()
    return teacher, ada


def first_answer(server, path, length, *headers, kind="multipart/form-data"):
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Type: {kind}", *headers]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall("\r\n".join([*lines, f"Content-Length: {length}", "", ""]).encode())
        return connection.recv(2**16).decode()


def test_a_client_that_asks_first_is_told_to_go_on_only_within_its_limit(server, people):
    teacher, ada = (f"Authorization: Bearer {person.token}" for person in people)
    for path, length, who, status in (
        (SUBMIT, 10**6, ada, 100),
        (SUBMIT, 10**8, ada, 413),
        (SUBMIT, 10**6, "Authorization: Bearer made-up", 401),
        (SUBMIT.replace("line", "other"), 10**6, ada, 404),
        ("/api/v1/competitions", 10**9, teacher, 100),
        ("/api/v1/competitions", 10**10, teacher, 413),
        ("/api/v1/competitions", 10**9, ada, 403),
        ("/c/line/submit/", 10**6, "Cookie: sessionid=madeupmadeup", 403),
    ):
        assert first_answer(server, path, length, who, "Expect: 100-continue").startswith(
            f"HTTP/1.1 {status}"
        ), (path, length, status)
    answer = first_answer(server, "/api/v1/courses", 10**7, teacher, kind="application/json")
    assert "2.5 MB at most" in answer


def test_a_browser_s_upload_goes_by_its_session(server, people):
    ada = people[1]
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', ada.session.get(ada.link).text)[1]
    ada.session.post(ada.link, {"csrfmiddlewaretoken": token})
    padded = line_predictions(ada.download("test.csv")).assign(x="1" * 40_000).to_csv(index=False)
    headers = {"HX-Request": "true", "X-CSRFToken": ada.session.cookies["csrftoken"]}
    sent = [
        ada.session.post(f"{server.url}/c/line/submit/", files={"file": file}, headers=headers)
        for file in (padded, padded * 10)
    ]
    assert [answer.status_code for answer in sent] == [200, 413]
    assert sent[1].text.startswith("Predictions for this competition can be")


def test_a_body_in_chunks_has_the_same_limit(server, people):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    headers = {"Authorization": f"Bearer {people[1].token}"}
    connection.request("POST", SUBMIT, (bytes(2**20) for _ in range(20)), headers)
    answer = connection.getresponse()
    assert (answer.status, "at most" in json.load(answer)["detail"]) == (413, True)
    connection.close()


@pytest.mark.skipif(not hasattr(socket, "TCP_INFO"), reason="only Linux keeps the time")
def test_a_request_is_stamped_when_it_came_though_it_is_read_later():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as client,
    ):
        time.sleep(0.1)
        sent = time.time()
        client.sendall(b"all of it")
        time.sleep(0.3)
        with listener.accept()[0] as accepted:
            assert sent <= last_byte_at(accepted).timestamp() < time.time() - 0.25


@pytest.mark.parametrize("pause", [0, 0.2])
def test_a_write_held_behind_an_unread_answer_arrives_when_it_is_released(pause):
    stamps, done = [], threading.Event()

    def application(environment, start_response):
        body = bytes(2**25 if environment["REQUEST_METHOD"] == "GET" else 0)
        if not body:
            stamps.append(arrived_at())
        start_response("200 OK", [("Content-Length", str(len(body)))])
        return [body]

    with servers.listen("127.0.0.1", 0) as listener:
        running = Server(application, listener, threads=1)
        loop = threading.Thread(target=running.run_while, args=[lambda: not done.is_set()])
        loop.start()
        try:
            with socket.create_connection(listener.getsockname(), timeout=60) as client:
                client.sendall(b"GET / HTTP/1.1\r\n\r\n")
                time.sleep(pause)  # so that the write waits in the system's buffer, or in ours
                client.sendall(b"POST / HTTP/1.1\r\nConnection: close\r\n\r\n")
                time.sleep(0.3)
                released = timezone.now()
                while client.recv(2**20):
                    pass
        finally:
            done.set()
            loop.join()
            running.pool.shutdown()
            running.close()
    assert stamps[0] >= released


def test_a_web_process_keeps_its_claim_on_a_quick_job(transactional_db):
    job, stops = Job.objects.create(kind="prepare", subject="competition:1"), iter([False, True])
    with claim(Job, job.pk):
        Job.objects.update(lease_until=timezone.now())
        stopped = SimpleNamespace(wait=lambda seconds: next(stops))
        servers._report(SimpleNamespace(answered_until=timezone.now()), stopped)
        with claim(Job, job.pk) as won_again:
            assert not won_again
