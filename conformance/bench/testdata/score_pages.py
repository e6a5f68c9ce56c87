"""Runs the benchmark's scorer on many pages in one process. Usage: score_pages.py DATA_FOLDER

Each line of input is {"markdown", "reference"}, and each line of output [precision, recall, F1, size].
"""
import json
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
from score_wcxb import scores  # noqa: E402

for line in sys.stdin.buffer:
    page: dict[str, str] = json.loads(line)
    print(json.dumps(scores(page["markdown"], page["reference"])))
