"""The child process of `queue.run_apart`."""

import sys

import django
from django.utils.module_loading import import_string

if __name__ == "__main__":
    django.setup()
    import_string(sys.argv[1])(int(sys.argv[2]))
