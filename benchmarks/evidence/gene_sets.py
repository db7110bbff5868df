"""False sets, recovery, the size and power of the survival tests and of the matching, and results on real cohorts."""

from dataclasses import replace

import numpy as np
import pandas as pd

import cancerhet as ch
from benchmarks.studies import holds_size, rate, real_cohort, shared_folder
from cancerhet.genesets.conserved import conserved_sets
from cancerhet.genesets.families import find_cores
from cancerhet.genesets.published import beside_the_paper
from cancerhet.genesets.stability import compare_stability
from cancerhet.genesets.survival import across_instances, logrank_tests, set_survival
from cancerhet.genesets.survival_tree import survival_tree
from cancerhet.stats.resampling import resample


def row(study, outcomes, null):
    return {"study": study, "rate": rate(outcomes), "at most 5%": holds_size(outcomes) if null else ""}


def shuffled(name, runs):
    values = real_cohort(name).expression.to_numpy()
    found = resample(lambda generator: bool(find_cores(generator.permuted(values, axis=0))), runs, rng=1)
    return row(f"any set in {name}, each gene shuffled", found, runs >= 200)


def recovery(n, share, shift):
    def recovered(generator):
        values = generator.normal(size=(n, 2000))
        values[: round(share * n), :12] += shift
        return any((core < 12).sum() >= 0.7 * len({*core, *range(12)}) for core in find_cores(values))

    return row(
        f"12 of 2,000 genes found, raised {shift} SD in {share:.0%} of {n}", resample(recovered, 50, rng=2), False
    )


def survival_studies(cohort, found):
    """The real sets and ER status of a cohort, with simulated times. About a third of the patients have the event."""
    high = found.members["estrogen"]
    two_sets = replace(found, cores={"estrogen": found.cores["estrogen"]}, scores=found.scores[["estrogen"]])
    one_set = replace(two_sets, table=found.table.loc[["estrogen"]])

    def trial(generator, ratio):
        times = generator.exponential(np.where(high, ratio**0.5, ratio**-0.5))
        clinical = cohort.clinical.assign(time=times.clip(max=0.4), event=times < 0.4)
        fake = ch.Cohort(cohort.expression[found.cores["estrogen"]], clinical, time="time", event="event", scale="log")
        fake.expression = cohort.expression
        tested = logrank_tests(found.scores, fake, stratifier="er", n_resamples=999, rng=generator)
        alone = set_survival(one_set, fake, n_resamples=19, rng=generator).table.iloc[0]
        return {
            "one set, any of the paper's five tests": tested.tests.query("set == 'estrogen'")["p_value"].min() <= 0.05,
            "one set, p_best": tested.table.at["estrogen", "p_best"] <= 0.05,
            "one set, p_cox": alone["p_cox"] <= 0.05,
            "one set, p_given_proliferation": alone["p_given_proliferation"] <= 0.05,
            "one set, p_random": alone["p_random"] <= 0.05,
            "any set, any of the paper's five tests": tested.tests["p_value"].min() <= 0.05,
            "any set, p_adjusted": tested.table["p_adjusted"].min() <= 0.05,
            "survival tree": survival_tree(found.members, fake, n_resamples=39, rng=generator).p_value <= 0.05,
        }

    for ratio, runs in ((1, 200), (3, 60)):
        outcomes = pd.DataFrame(resample(lambda generator, ratio=ratio: trial(generator, ratio), runs, rng=3))
        yield from (row(f"hazard ratio {ratio}: {test}", outcomes[test], ratio == 1) for test in outcomes)


def matching(one, other):
    def any_link(generator):
        relabelled = replace(other, symbols=other.symbols.sample(frac=1, random_state=generator))
        return len(conserved_sets({"one": one, "other": relabelled}).links) > 0

    yield row("any link, Duke to UNC with its symbols shuffled", resample(any_link, 200, rng=4), True)
    both = [name for name in one.table.query("named_by == 'markers'").index if name in other.cores]
    table = conserved_sets({"one": one, "other": other}).table.dropna()
    yield row(
        "sets of one name in Duke and UNC that match",
        [name in set(table.query("one == other")["one"]) for name in both],
        False,
    )


def real_data(cohorts):
    for name, cohort in cohorts.items():
        table = compare_stability(cohort, rng=0).table
        cells = {f"{side}: {method}": f"{x.jaccard:.2f} ({x.sets:.0f})" for (side, method), x in table.iterrows()}
        yield {"stability (sets)": name} | cells
    if "breast_nki295" in cohorts:
        nki = cohorts["breast_nki295"]
        found = ch.enumerate_gene_sets(nki)
        tested, tree = set_survival(found, nki, stratifier="er", rng=0), survival_tree(found.members, nki, rng=0)
        for name in found.table.query("named_by == 'markers'").index:
            head = {f"NKI set, of {len(found.cores)}": name, "features": len(found.cores[name])}
            yield (
                head | dict(tested.chi_squares.loc[name]) | dict(tested.table.loc[name, ["p_adjusted", "hazard_ratio"]])
            )
        yield from beside_the_paper(found, nki).reset_index().to_dict("records")
        along = across_instances(found, nki, "stromal collagen", gene="COL11A1").query("alone")
        for joined, z in along.groupby("has_gene")["z"]:
            yield {"collagen instances with COL11A1": joined, "instances": len(z), "median z": z.median()}
        yield {"NKI tree": "; ".join(tree.table.index), "concordance": tree.concordance, "p": tree.p_value}


def run():
    cohorts = {name: ch.datasets.load(name) for name in ("breast_duke", "breast_unc")}
    duke, unc = map(ch.enumerate_gene_sets, cohorts.values())
    if shared_folder():
        cohorts["breast_nki295"] = real_cohort("breast_nki295", time="dmfs_months", event="dmfs_event")
        yield shuffled("submap_dlbcl_d", 200)
        yield shuffled("breast_nki295", 20)
    yield from (recovery(*case) for case in [(40, 0.3, 3), (100, 0.3, 1.5), (100, 0.3, 2), (200, 0.05, 3)])
    yield from survival_studies(cohorts["breast_duke"], duke)
    yield from matching(duke, unc)
    yield from real_data(cohorts)
