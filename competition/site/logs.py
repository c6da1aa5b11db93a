"""Logs without secrets."""

import logging
import re

_KEY_IN_PATH = re.compile(r"(/(?:sign-in|seat|invitation|join)/)[^/\s'\"]+")
_PASSWORD_IN_URL = re.compile(r"(://[^:/@\s]*:)[^@\s]+@")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _PASSWORD_IN_URL.sub(r"\1…@", _KEY_IN_PATH.sub(r"\1…", super().format(record)))
