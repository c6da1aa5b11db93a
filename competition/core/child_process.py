"""The child process of `queue.run_in_child`."""

import os
import sys
from pathlib import Path

import django
from django.utils.module_loading import import_string

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(int(sys.argv[3]))  # students' scores come first
    sys.path.append(str(Path(__file__).parents[2]))
    django.setup()
    import_string(sys.argv[1])(int(sys.argv[2]))
