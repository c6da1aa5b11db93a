"""Schemathesis throws generated requests at the API of a real server."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.tables import line_predictions

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def people(server):
    [organizer], [student] = server.add("teacher", organizer=True), server.add("ada")
    organizer.create_course([student])
    organizer.open()
    student.submit(line_predictions(student.download("test.csv")))
    return {"student": student, "organizer": organizer}


@pytest.mark.parametrize("real_slug", [False, True])
@pytest.mark.parametrize("role", ["student", "organizer"])
def test_no_request_gets_a_server_error(server, people, role, real_slug, tmp_path):
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.slug" = "line"\n' * real_slug)
    command = [
        *(
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/api/v1/openapi.json",
        ),
        *("--header", f"Authorization: Bearer {people[role].token}"),
        *("--checks", "not_a_server_error", "--max-examples", "40", "--seed", "1"),
        *("--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
