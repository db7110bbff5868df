"""CPU seconds of each public function's first call in a new process, imports included, and of its second.

Cold is the first call ever, which compiles. The simulated cohorts have 100 samples and 2,000 features.
"""

import json
import os
import subprocess
import sys
import tempfile

from benchmarks.peers import ONE_THREAD

CALLS = {
    "find_subgroups": 'cohort, label="stage", rng=0',
    "judge_subgroups": 'cohort, simulation.truth["subgroup"], rng=0',
    "hunt_bumps": 'cohort, label="stage", rng=0',
    "enumerate_gene_sets": "cohort",
    "enrich": "symbols[:100], universe=symbols",
    "classify_progression": 'segments, label="stage", control="II", case="IV", rng=0',
    "ican": '[cohort, other], label="stage", case="METS"',
    "submap": 'cohort, other, label="stage", rng=0',
}
SCRIPT = """
import time
import cancerhet as ch
from cancerhet.data.annotation import coding_genes
from cancerhet.data.simulate_segments import simulate_segments
symbols, segments, seconds = coding_genes()[:2000], simulate_segments(dict(II=50, IV=50), rng=0), []
simulation, second = (ch.simulate.staged(sizes=[25] * 4, symbols=symbols, rng=seed) for seed in (1, 2))
cohort, other = simulation.cohort, second.cohort
for _ in range(2):
    start = time.process_time()
    ch.{}({})
    seconds.append(time.process_time() - start)
print(seconds)
"""


def run():
    for name, arguments in CALLS.items():
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", SCRIPT.format(name, arguments)]
            settings = os.environ | ONE_THREAD | {"NUMBA_CACHE_DIR": cache, "TQDM_DISABLE": "1"}
            (cold, _), (first, second) = (json.loads(subprocess.check_output(command, env=settings)) for _ in range(2))
        yield {"function": name, "cold (s)": cold, "first call (s)": first, "second call (s)": second}
