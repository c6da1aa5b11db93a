import pytest

from tests.support import crowds


@pytest.fixture(scope="module", params=[crowds.one_command, crowds.department])
def site(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("site")) as running:
        yield running
