"""Runs the studies of one kind and prints a Markdown table for each: python -m benchmarks speed|evidence [NAME...]

A study is a module in benchmarks/speed or benchmarks/evidence whose `run()` yields the rows of its table.
"""

import importlib
import sys
from pathlib import Path

kind, *chosen = sys.argv[1:]
names = sorted(file.stem for file in (Path(__file__).parent / kind).glob("[a-z]*.py"))
if unknown := set(chosen) - set(names):
    sys.exit(f"No {kind} study is called {', '.join(sorted(unknown))}. Choose from: {', '.join(names)}.")

for name in chosen or names:
    print(f"\n## {name}", flush=True)
    columns = None
    for row in importlib.import_module(f"benchmarks.{kind}.{name}").run():
        if list(row) != columns:
            columns = list(row)
            print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
        cells = (f"{value:.3g}" if isinstance(value, float) else str(value) for value in row.values())
        print("| " + " | ".join(cells) + " |", flush=True)
