"""Wall-clock time to classify one tumour in a warm process, with the default threads.

The first tumour from a platform has its gene names brought up to date, and later ones find that done.
"""

import time

import cancerhet as ch
from benchmarks.classes import cohort_named, rules_of
from benchmarks.studies import shared_folder
from cancerhet.stats import ranks

N_TUMOURS = 10
PAIRS = [
    ("aml_verhaak", "aml_balgobind"),
    ("colorectal_tcga_counts", "colorectal_sveen_gse24550"),
    ("sarcoma_nakayama", "sarcoma_nakayama"),
    ("gbm_tcga_counts", "gbm_tcga_counts"),
    ("medulloblastoma_kool", "gbm_tcga_counts"),
]


def milliseconds(rules, tumours):
    start = time.perf_counter()
    for tumour in tumours:
        rules.classify(tumour)
    return 1000 * (time.perf_counter() - start) / len(tumours)


def run():
    for source, target in [("breast_duke", "breast_duke"), *(PAIRS if shared_folder() else [])]:
        rules = rules_of(source)
        cohort = cohort_named(target)
        warming, first, *later = (
            ch.Cohort(cohort.expression.iloc[[row]], features=cohort.features) for row in range(N_TUMOURS)
        )
        rules.classify(warming)
        ranks._genes_on_platform.cache_clear()
        yield {
            "learned on": source,
            "subtypes": len(rules.subtypes),
            "features read": first.expression.shape[1],
            "first of its platform (ms)": milliseconds(rules, [first]),
            "later ones (ms)": milliseconds(rules, later),
        }
