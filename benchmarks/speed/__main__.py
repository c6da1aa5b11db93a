import importlib
import subprocess
import sys

SECTIONS = (
    "reading",
    "tables",
    "ids",
    "metrics",
    "refits",
    "uploads",
    "boards",
    "rebuilding",
    "rounds",
    "rush",
    "department",
    "memory",
    "pages",
    "jobs",
    "debrief",
)

if sys.argv[1:2] == ["--only"]:
    importlib.import_module(f"benchmarks.speed.{sys.argv[2]}").main()
elif unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"There is no section {', '.join(unknown)}. They are: {', '.join(SECTIONS)}.")
else:
    # A process each, since Django can be set up for one database only.
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n{section}", flush=True)
        subprocess.run([sys.executable, "-m", "benchmarks.speed", "--only", section], check=True)
