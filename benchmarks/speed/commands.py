"""Wall-clock seconds and peak memory of each command on every core, cold (nothing compiled) and warm.

The default report is also run under the first release. The two take turns, and each time is the median of three.
"""

import tempfile
from pathlib import Path

import pandas as pd

import cancerhet as ch
from benchmarks.released import RELEASE, TODAY, released, time_command, time_python

OTHER_REPORTS = ["bump-hunting", "gene-sets", "copy-number", "intercohort"]
TARGET = 2
TURNS = 3
LARGE = """
import cancerhet as ch
cohort = ch.simulate.staged(sizes=[250] * 4, n_genes=20_000, rng=0).cohort
assert ch.find_subgroups(cohort, label="stage", rng=0).table["verdict"].iloc[0] == "discrete"
"""


def row(name, cold_seconds, warm):
    return {
        "command": name,
        "cold (s)": cold_seconds,
        "warm (s)": warm.wall_seconds,
        "warm CPU (s)": warm.cpu_seconds,
        "peak (MB)": round(warm.megabytes),
    }


def cold_and_warm(name, arguments, tree, scratch):
    cold = time_command(arguments, tree, cache=Path(scratch, name))
    warm = time_command(arguments, tree, cache=Path(scratch, name))
    return row(name, cold.wall_seconds, warm)


def default_reports(out, scratch):
    """A row for today's code, and one for the release."""
    trees = {"report": TODAY, f"report at {RELEASE}": released()}
    runs = [
        cold_and_warm(name, ["report", "--out", out / name], tree, Path(scratch, f"turn {turn}"))
        for turn in range(TURNS)
        for name, tree in trees.items()
    ]
    medians = pd.DataFrame(runs).groupby("command", sort=False).median().astype({"peak (MB)": int})
    return medians.reset_index().to_dict("records")


def run():
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "expression.tsv")
        out = Path(scratch, "out")
        ch.datasets.load("breast_stanford").expression.T.to_csv(table, sep="\t")
        today, before = default_reports(out, scratch)
        yield from (today, before)
        commands = {f"report {name}": ["report", name, "--out", out / name] for name in OTHER_REPORTS}
        commands["predict"] = ["predict", out / "report" / "rules.json", "--expression", table]
        commands |= {"check": ["check", "--expression", table], "--help": ["--help"]}
        for name, arguments in commands.items():
            yield cold_and_warm(name, arguments, TODAY, scratch)
        large = time_python(["-c", LARGE], TODAY, cache=Path(scratch, "turn 0", "report"))
        yield row("find_subgroups, 1,000 x 20,000", "", large)
        for state in ("cold", "warm"):
            ratio = before[f"{state} (s)"] / today[f"{state} (s)"]
            met = "met" if ratio >= TARGET else "missed"
            yield {"default report": state, f"against {RELEASE}": f"{ratio:.2f}x", "target": f"{TARGET}x: {met}"}
