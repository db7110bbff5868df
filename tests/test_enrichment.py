import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control, hypergeom

import cancerhet as ch
from cancerhet.data.annotation import coding_genes, current_symbols, go_sets
from cancerhet.data.annotation_files import read_edges, read_gene_sets, read_gmt, read_ontology
from cancerhet.stats.enrichment import hypergeometric_tail

PROLIFERATION = ["BIRC5", "CCNB1", "CDC20", "NUF2", "CEP55", "NDC80", "MKI67", "PTTG1", "RRM2", "TYMS", "UBE2C"]


@pytest.mark.parametrize("branch", ["BP", "MF", "CC"])
def test_table_iv_of_the_paper(reference, branch):
    case = reference("table4_go.json")[branch]
    universe, n = [f"gene{i}" for i in range(case["universe"])], case["list_size"]
    sets = {row["term"]: universe[n - row["count"] : n - row["count"] + row["size"]] for row in case["rows"]}
    table = ch.enrich(universe[:n], universe=universe, gene_sets=sets).set_index("term")
    for row in case["rows"]:
        ours, printed = table.loc[row["term"]], row["printed"]
        assert ours["p_value"] == pytest.approx(row["recomputed"]["p"], rel=1e-8, abs=0)
        assert ours["p_value"] == pytest.approx(printed["p"], rel=0.01, abs=0)
        assert ours["expected"] == pytest.approx(printed["expected"], abs=1e-3)
        assert ours["odds_ratio"] == pytest.approx(printed["odds_ratio"], abs=1e-3)


@given(st.integers(1, 300), st.data())
def test_tail_agrees_with_scipy(total, data):
    size, n = (data.draw(st.integers(0, total)) for _ in range(2))
    overlap = np.arange(max(0, size + n - total), min(size, n) + 1)
    ours = hypergeometric_tail(overlap, np.full(len(overlap), size), n, total)
    np.testing.assert_allclose(ours, hypergeom.sf(overlap - 1, total, size, n), rtol=1e-9)


def test_genes_count_once_and_empty_overlaps_are_adjusted_for():
    universe = ["AURKA", "STK6", "TP53", "ESR1", "KRT5", None, ""]
    sets = {"a": ["AURKA", "STK15", "MYC"], "b": {"ESR1"}, "absent": ["MYC"]}
    table = ch.enrich(["STK6", "AURKA", "EGFR", np.nan], universe=universe, gene_sets=sets)
    assert table[["overlap", "list_only", "set_only", "neither"]].values.tolist() == [[1, 0, 0, 3], [0, 1, 1, 2]]
    assert list(table["genes"]) == ["STK6", ""]
    np.testing.assert_allclose(table["p_adjusted"], false_discovery_control([0.25, 1]))
    sets["a"].append("TP53")
    assert ch.enrich(["STK6"], universe=universe, gene_sets=sets)["set_size"][0] == 2


def test_nothing_to_test():
    assert (ch.enrich([], universe=coding_genes())["p_value"] == 1).all()
    with pytest.warns(UserWarning, match="gene symbols"):
        assert ch.enrich(["1_at"], universe=["1_at", "2_at"]).empty
    for symbols in ("TP53", ["1_at"]):
        with pytest.raises(ch.InputError):
            ch.enrich(symbols, universe=coding_genes())


def test_proliferation_and_random_lists(holds_size):
    genome, generator = coding_genes(), np.random.default_rng(0)
    top = ch.enrich(PROLIFERATION, universe=genome)[:3]
    assert top["term"].str.contains("cell cycle|mitotic|division|segregation").all()
    assert top["p_adjusted"].max() < 1e-4
    panel = genome[::5]
    lists = (generator.choice(panel, 50, replace=False) for _ in range(200))
    assert holds_size([ch.enrich(genes, universe=panel)["p_adjusted"][0] <= 0.05 for genes in lists])


def test_renaming_is_cautious_and_settles():
    assert current_symbols(["MET", "Met", "NEU", "C10ORF10", " ERBB2", None]) == [
        *["MET"] * 2,
        "NEU",
        "DEPP1",
        "ERBB2",
        None,
    ]
    assert current_symbols(coding_genes()) == coding_genes()


def test_gmt_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "sets.gmt.gz"
    path.write_bytes(gzip.compress('\ufeff"a, b"\tna\tTP53 \tNA\t\t\r\n\t\t\r\nc\t\tMYC\r\nc\t\tESR1\r\n'.encode()))
    assert dict(read_gmt(path)) == {"a, b": ["TP53", "NA"], "c": ["MYC"], "c (line 4)": ["ESR1"]}
    assert len(ch.enrich(["MYC"], universe=["MYC", "ESR1"], gene_sets=[path, {"d": ["MYC"]}])) == 3
    for content in (gzip.compress(b"a,na,TP53\n"), gzip.compress(b""), path.read_bytes()[:-12]):
        path.write_bytes(content)
        with pytest.raises(ch.InputError, match=r"sets\.gmt"):
            ch.enrich(["MYC"], universe=["MYC", "ESR1"], gene_sets=[path, {"d": ["MYC"]}])
    with pytest.raises(ch.InputError, match="no file"):
        read_gene_sets(tmp_path / "absent.gmt")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.tsv", "TP53\tMDM2\nMDM2\tTP53\nTP53\tTP53\n"),
        ("e.csv", "gene1,gene2,score\nTP53,MDM2,0.9\n"),
        ("e.tsv", "id\tSymbol A\tSymbol B\n1\tTP53\tMDM2\n"),
        ("e.tsv", "score\tgene_a\tgene_b\n1e-3\tTP53\tMDM2\n"),
        ("e.txt", "protein1 protein2 score\nTP53 MDM2 900\n"),
        ("e.sif", "TP53 pp MDM2\nMYC\n"),
    ],
)
def test_edge_lists(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_edges(tmp_path / name).values.tolist() == [["MDM2", "TP53"]]


def test_real_files(shared, tmp_path):
    folder = shared / "data" / "annotation"
    assert len(read_gmt(shared / "data" / "formats" / "h.all.v7.0.symbols.gmt")) == 50
    assert len(read_edges(folder / "string_v12_high_confidence.tsv.gz")) == 131_455
    theirs, ours = read_gmt(folder / "go_cc.gmt.gz"), go_sets()
    assert all(set(theirs[name]) == set(ours[name]) for name in theirs)
    rows = pd.read_csv(folder / "go_human_annotations.tsv.gz", sep="\t").query("go_id == 'GO:0005730'")
    (tmp_path / "human.gaf").write_text("".join(f"db\tid\t{gene}\t\tGO:0005730\tref\tIDA\n" for gene in rows["symbol"]))
    slim = read_ontology(shared / "data" / "formats" / "goslim_generic.obo", tmp_path / "human.gaf")
    assert set(slim["nucleus"]) == set(rows["symbol"])
