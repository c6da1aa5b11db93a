import pytest

from tests.support import disk

pytestmark = pytest.mark.integration


def test_disk_follows_the_data(site):
    # PostgreSQL keeps about 1 MB of its small tables' free pages, so the files must outweigh that.
    print(disk.disk_follows_the_data(site, submissions=900))


def test_damaged_files_hurt_only_themselves(site):
    disk.damaged_files(site)


def test_rejected_files_and_orphans_are_cleared(site):
    disk.rejected_files_and_orphans(site, count=5)
