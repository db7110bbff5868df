"""Wall-clock seconds and peak memory of each command on every core, cold (nothing compiled) and warm."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import cancerhet as ch

CANCERHET = [sys.executable, "-c", "from cancerhet.cli import main; main()"]
LARGE = """
import cancerhet as ch
cohort = ch.simulate.staged(sizes=[250] * 4, n_genes=20_000, rng=0).cohort
assert ch.find_subgroups(cohort, label="stage", rng=0).table["verdict"].iloc[0] == "discrete"
"""


def measured(command, cache):
    """The wall time, and the peak memory of the process and its kernel together."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, env=os.environ | {"NUMBA_CACHE_DIR": str(cache)}, **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, round(peak / 2**20)


def run():
    with tempfile.TemporaryDirectory() as scratch:
        table, out = Path(scratch, "expression.tsv"), Path(scratch, "out")
        ch.datasets.load("breast_stanford").expression.T.to_csv(table, sep="\t")
        reports = ["subgroups", "bump-hunting", "gene-sets", "copy-number", "intercohort"]
        commands = {f"report {name}": ["report", name, "--out", out / name] for name in reports}
        commands["predict"] = ["predict", out / "subgroups" / "rules.json", "--expression", table]
        commands |= {"check": ["check", "--expression", table], "--help": ["--help"]}
        for name, arguments in commands.items():
            (cold, _), (warm, peak) = (measured([*CANCERHET, *arguments], Path(scratch, name)) for _ in range(2))
            yield {"command": name, "cold (s)": cold, "warm (s)": warm, "peak (MB)": peak}
        warm, peak = measured([sys.executable, "-c", LARGE], Path(scratch, "report subgroups"))
        yield {"command": "find_subgroups, 1,000 x 20,000", "cold (s)": "", "warm (s)": warm, "peak (MB)": peak}
