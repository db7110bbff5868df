"""Wall-clock seconds and peak memory of each command on every core, cold (nothing compiled) and warm.

The default report and a large search are also run under the first release. The two reports take turns, and each
of their times is the median of three.
"""

import tempfile
from pathlib import Path

import pandas as pd

import cancerhet as ch
from benchmarks.released import RELEASE, TODAY, released, time_command, time_python

OTHER_REPORTS = ["bump-hunting", "gene-sets", "copy-number", "intercohort"]
REPORT_TARGET = 2
SEARCH_TARGET = 3
TURNS = 3
LARGE = """
import cancerhet as ch
from cancerhet.data.simulate import recovery
simulation = ch.simulate.staged(sizes=[250] * 4, n_genes=20_000, rng=0)
found = ch.find_subgroups(simulation.cohort, label="stage", rng=0)
assert recovery(simulation.truth, found.members) > 0.99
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


def contents(report):
    n_figures = len(list(report.glob("figures/*.png")))
    n_tables = len(list(report.glob("tables/*.tsv")))
    return f"{n_figures} figures and {n_tables} tables"


def ratio_row(job, ours, theirs, target, answers):
    ratio = theirs / ours
    met = "met" if ratio >= target else "missed"
    return {"job": job, f"against {RELEASE}": f"{ratio:.2f}x", "target": f"{target}x: {met}", "answers": answers}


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
        large_before = time_python(["-c", LARGE], released(), cache=Path(scratch, "turn 0", before["command"]))
        search = "find_subgroups, 1,000 x 20,000"
        yield row(search, "", large)
        yield row(f"The same at {RELEASE}", "", large_before)
        written = " against ".join(contents(out / each["command"]) for each in (today, before))
        for state in ("cold", "warm"):
            column = f"{state} (s)"
            yield ratio_row(f"report, {state}", today[column], before[column], REPORT_TARGET, written)
        recovered = "both recover the planted subgroup"
        yield ratio_row(search, large.wall_seconds, large_before.wall_seconds, SEARCH_TARGET, recovered)
