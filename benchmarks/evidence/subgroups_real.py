"""The main job on real cohorts, with default settings and no label, and its rules across platforms."""

from itertools import permutations

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import cancerhet as ch
from benchmarks.studies import real_cohort, shared_folder
from cancerhet.data.simulate import agreement


def known_groups(name, cohort):
    clinical = cohort.clinical
    if name == "colon_gse17536":
        return pd.DataFrame({"sex": clinical["sex"] == "male"})
    if name == "breast_nki295":
        return pd.DataFrame(
            {"ER": clinical["er"] == 1, "top 52 in ERBB2": cohort.by_symbol()["ERBB2"].rank(ascending=False) <= 52}
        )
    if name == "colorectal_tcga_rnaseq":
        return (clinical["msi"].dropna() == "MSI").to_frame("MSI")
    return pd.get_dummies(clinical["label"].dropna())


def recovered():
    for name in ("colon_gse17536", "breast_nki295", "aml_verhaak", "colorectal_tcga_rnaseq", "aml_balgobind"):
        cohort = real_cohort(name)
        found, truth = ch.find_subgroups(cohort, rng=0), known_groups(name, cohort)
        for group, indices in agreement(truth, found.members).iterrows():
            row = found.table.loc[indices.idxmax()]
            auc = max(
                abs(roc_auc_score(truth[group], score[truth.index]) - 0.5) + 0.5 for _, score in found.scores.items()
            )
            yield {
                "cohort": name,
                "known group": group,
                "best ARI": indices.max(),
                "row": row.name,
                "verdict": row["verdict"],
                "matches": row["matches"],
                "best AUC of any row": auc,
            }


def transferred():
    cohorts = {name: ch.datasets.load(f"breast_{name}") for name in ("unc", "duke", "stanford")}
    found = {name: ch.find_subgroups(cohort, rng=0) for name, cohort in cohorts.items()}
    for source, target in permutations(cohorts, 2):
        negative, members = cohorts[source].clinical["er"].dropna() == "negative", found[source].members
        rule = agreement(negative.to_frame(), members).iloc[0].idxmax()
        means_negative = np.corrcoef(negative, members.loc[negative.index, rule])[0, 1] > 0
        calls, truth = found[source].rules.predict(cohorts[target])[rule], cohorts[target].clinical["er"].dropna()
        accuracy = (
            np.nan
            if calls.hasnans
            else balanced_accuracy_score(truth == "negative", (calls[truth.index] == means_negative).astype(bool))
        )
        yield {
            "learned on": source,
            "genes": found[source].table.loc[rule, "genes"],
            "applied to": target,
            "balanced accuracy for ER": accuracy,
        }


def shifted():
    generator, accuracies = np.random.default_rng(2027), {share: [] for share in (0.15, 0.33, 0.5, 0.7, 0.85)}
    for _ in range(20):
        rules = ch.find_subgroups(ch.simulate.staged(rng=generator).cohort, label="stage", max_subgroups=1, rng=0).rules
        for share, values in accuracies.items():
            new = ch.simulate.staged(share=share, rng=generator)
            moved = new.cohort.expression * generator.uniform(0.5, 1.5, 1500) + generator.normal(0, 2, 1500)
            moved = (moved + generator.normal(0, 0.5, moved.shape)).sample(frac=0.7, axis=1, random_state=generator)
            calls = rules.predict(ch.Cohort(moved, scale="log"))["SG01"]
            values.append(0.5 if calls.hasnans else balanced_accuracy_score(new.truth["subgroup"], calls.astype(bool)))
    for share, values in accuracies.items():
        yield {
            "simulated share on another platform": share,
            "mean balanced accuracy": np.mean(values),
            "lowest": min(values),
        }


def run():
    if shared_folder():
        yield from recovered()
    yield from transferred()
    yield from shifted()
