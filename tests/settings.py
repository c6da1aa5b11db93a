"""The site's own settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["HOLDOUT_DATA_DIR"] = tempfile.mkdtemp(prefix="holdout-tests-")
atexit.register(shutil.rmtree, os.environ["HOLDOUT_DATA_DIR"], ignore_errors=True)

from competition.site.settings import *  # noqa: E402, F403

ALLOWED_HOSTS = ["testserver", "localhost", "127.0.0.1"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:  # noqa: F405
    # Or else, with our own engine, pytest-django names a file for each worker.
    DATABASES["default"]["TEST"] = {"NAME": ":memory:"}  # noqa: F405
