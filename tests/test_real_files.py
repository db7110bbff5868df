"""Files as their publishers wrote them, checked against a plain reading by pandas."""

import numpy as np
import pandas as pd
import pytest

import cancerhet as ch
from cancerhet.data.clinical import read_clinical
from cancerhet.data.read import read_folder


@pytest.fixture
def formats(shared):
    return shared / "data" / "formats"


def test_every_cohort_keeps_its_samples_and_values(shared):
    folders = sorted((shared / "data" / "cohorts").iterdir())
    assert len(folders) >= 22
    for folder in folders:
        ids = set(pd.read_csv(folder / "clinical.csv", dtype=str)["sample_id"])
        if (file := folder / "segments.seg.gz").exists():
            segments = ch.read_segments(file, folder / "clinical.csv").segments
            assert set(segments["sample"]) == ids and len(segments) > 0.999 * len(pd.read_csv(file, sep="\t"))
            continue
        cohort = read_folder(folder)
        plain = pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0).drop(columns="symbol").T
        plain = plain.loc[:, plain.isna().mean() <= 0.5].to_numpy()
        expected, known = np.log2(plain) if np.nanmax(plain) > 1000 else plain, ~np.isnan(plain)
        assert set(cohort.expression.index) == ids and np.isfinite(cohort.expression.to_numpy()).all()
        assert np.allclose(cohort.expression.to_numpy()[known], expected[known]), folder.name


def test_nine_dates_are_repaired(real_cohort):
    symbols = real_cohort("submap_multi_b").features["symbol"]
    assert symbols[symbols.index.str.fullmatch(r"\d+-(Mar|Sep)")].str.match("MARCHF|SEPTIN").sum() == 9


@pytest.mark.parametrize(
    ("name", "sizes"), [("A", {"A1": 11, "A2": 51, "A3": 36}), ("B", {"B1": 12, "B2": 11, "B3": 7, "B4": 19})]
)
def test_gct_with_cls(formats, name, sizes):
    cohort = ch.read_cohort(formats / f"Breast_{name}.gct", formats / f"Breast_{name}.cls")
    assert cohort.labels("label").value_counts().to_dict() == sizes
    plain = pd.read_csv(formats / f"Breast_{name}.gct", sep="\t", skiprows=2).iloc[:, 2:]
    assert np.allclose(cohort.expression, plain.T) and plain.shape[0] == 1213


def test_geo_files(formats, shared):
    file = formats / "GSE14520-GPL571_series_matrix.txt.gz"
    series = ch.read_cohort(file, platform=shared / "data" / "annotation" / "hgu133a_probes.tsv.gz")
    assert np.allclose(series.expression, pd.read_csv(file, sep="\t", comment="!", index_col=0).T)
    assert series.expression.shape == (43, 22268) and series.features.loc["205225_at", "symbol"] == "ESR1"
    assert series.clinical.loc["GSM362951", "Tissue"] == "Liver Non-Tumor Tissue"
    dataset = ch.read_cohort(formats / "GDS507.soft.gz")
    assert dataset.expression.shape == (17, 22645) and dataset.expression.iloc[0, 0] == np.log2(4254)
    assert dataset.clinical.loc["GSM11815"].to_dict() == {"disease state": "RCC", "individual": "035"}
    with pytest.raises(ch.InputError, match=r"supplementary files.*counts\.csv\.gz"):
        ch.read_cohort(formats / "GSE99709_series_matrix.txt.gz")


def test_cbioportal_and_xena(formats):
    cohort = ch.read_cohort(formats / "data_expression_median.txt")
    assert cohort.expression.loc["TCGA-A1-A0SD-01", "CREB3L1"] == 1.4345
    clinical = read_clinical(formats / "data_clinical_patient.txt")
    assert clinical.shape == (122, 23) and clinical.index[0] == "CPT000814" and clinical["AGE"].dtype == float
    with pytest.raises(ch.InputError, match="No sample id is shared"):
        ch.read_cohort(formats / "data_expression_median.txt", formats / "data_clinical_patient.txt")
    files = formats / "data_expression_median.txt", formats / "TCGA-BRCA.survival.tsv.gz"
    joined = ch.read_cohort(*files, time="_OS", event="_OS_IND")
    assert len(joined.survival) > 500 and joined.survival["time"].min() >= 0
    assert "TCGA-A8-A082-01" in joined.expression.index.difference(joined.survival.index)


@pytest.mark.parametrize(
    ("name", "rows", "first"),
    [
        ("SNP6_solid_tumor.seg.txt", 341, ["TCGA-DK-A1A6-01A-11D-A13V-01", "1", 3218610, 14449771, -0.1329]),
        ("segmentationfile.txt", 20521, ["secondary_GBM_6", "1", 328296, 79786669, -0.5836395]),
        ("tr95t.cns", 124, ["tr95t", "1", 10501, 2421341, 0.134253]),
        ("warning.seg", 11, ["MySample", "1", 10400, 40010, 0.261269921083404]),
    ],
)
def test_segment_files(formats, name, rows, first):
    segments = ch.read_segments(formats / name).segments
    assert len(segments) == rows and first in segments.to_numpy().tolist()
    with pytest.raises(ch.InputError):
        ch.read_cohort(formats / name)
