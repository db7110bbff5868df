"""Files as people save them: every form reads back equal, or is refused with its cause."""

import csv
import gzip
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import cancerhet as ch
from cancerhet.cli import main
from cancerhet.data.cells import to_numbers
from cancerhet.data.clinical import read_clinical
from cancerhet.data.read import read_folder
from cancerhet.data.segments import Segments
from cancerhet.reporting.page import Page

EXPRESSION = "gene,P1,007,NA,José\nESR1,9.1,5.25,-1.5,7\nGATA3,8,4.4,0.125,6.5\nERBB2,3.5,11.75,2,4\n"
CLINICAL = "sample_id,site,months,status\nP1,côlon,12.5,Dead\n007,#2 left,3,Alive\nNA,None,40.25,Dead\nJosé,,7,Alive\n"
SEGMENTS = (
    "ID,chrom,loc.start,loc.end,num.mark,seg.mean\n007,1,1000,2500000,9,-0.25\nJosé,X,5,90,3,0.5\nNA,2,1,70,4,1\n"
)


@pytest.fixture
def write(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def audit(cohort):
    return " ".join(cohort.audit["note"])


def workbook(text):
    rows = list(csv.reader(io.StringIO(text)))
    cells = [
        [float(cell) if cell.lstrip("-").replace(".", "").isdigit() and cell != "007" else cell for cell in row]
        for row in rows
    ]
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="openpyxl") as book:
        for name, sheet in {"notes": [["Exported by hand"]], "data": [["Study of 2024"], [], *cells]}.items():
            pd.DataFrame(sheet).to_excel(book, sheet_name=name, header=False, index=False)
    return buffer.getvalue()


def european(text):
    header, body = text.replace(",", ";").split("\n", 1)
    return f"{header}\n{body.replace('.', ',')}"


RESAVED = {
    "semicolons.csv": european,
    "tabs_with_commas.txt": lambda text: european(text).replace(";", "\t"),
    "title.csv": lambda text: f"Colon study\n\n{text}",
    "title_with_comma.csv": lambda text: f"Colon study, 2024, final\n{text}",
    "padded_title.csv": lambda text: "Colon study" + "," * text.split("\n")[0].count(",") + f"\n{text}",
    "comment.csv": lambda text: f"# exported today\n{text}",
    "hash_header.csv": lambda text: f"#{text}",
    "blank_rows.csv": lambda text: text.replace("\n", "\n\n,,,\n"),
    "trailing_separator.csv": lambda text: text.replace("\n", ",\n"),
    "spaces.csv": lambda text: text.replace(",", " , "),
    "bom.csv": lambda text: text.encode("utf-8-sig"),
    "crlf.csv": lambda text: text.replace("\n", "\r\n"),
    "windows.csv": lambda text: european(text).encode("cp1252"),
    "unicode_text.txt": lambda text: text.replace(",", "\t").encode("utf-16"),
    "capitals.CSV.GZ": lambda text: gzip.compress(text.encode()),
    "book.xlsx": workbook,
}


@pytest.mark.parametrize("form", RESAVED)
def test_resaved_files_give_the_clean_result(write, form):
    options = {"time": "Months", "event": "STATUS"}
    clean = ch.read_cohort(write("e.csv", EXPRESSION), write("c.csv", CLINICAL), **options)
    assert clean.expression.loc["007", "ERBB2"] == 11.75 and list(clean.survival["time"]) == [12.5, 3, 40.25, 7]
    assert list(clean.clinical["site"][:3]) == ["côlon", "#2 left", "None"]
    again = ch.read_cohort(
        *(write(f"{len(text)}{form}", RESAVED[form](text)) for text in (EXPRESSION, CLINICAL)), **options
    )
    assert again.expression.equals(clean.expression) and again.clinical.equals(clean.clinical)
    segments = ch.read_segments(write(form, RESAVED[form](SEGMENTS))).segments
    assert segments.to_numpy().tolist() == [
        ["007", "1", 1000, 2500000, -0.25],
        ["José", "X", 5, 90, 0.5],
        ["NA", "2", 1, 70, 1],
    ]


def delimited(frame, **options):
    return frame.to_csv(lineterminator="\n", **options)


def as_gct(genes, version):
    table = genes.copy()
    table.insert(0, "Description", "na")
    sizes = f"{len(genes)}\t{genes.shape[1]}" + ("\t1\t0" if version == "1.3" else "")
    return f"#{version}\n{sizes}\n" + delimited(table, sep="\t", index_label="Name")


def as_series(genes):
    table = delimited(genes, sep="\t", index_label="ID_REF", quoting=csv.QUOTE_NONNUMERIC)
    return f'!Series_title\t"t"\n!series_matrix_table_begin\n{table}!series_matrix_table_end\n'


def annotated(genes, corner, **columns):
    return delimited(pd.DataFrame(columns, index=genes.index).join(genes), sep="\t", index_label=corner)


TEXT_FORMS = {
    "a.csv": delimited,
    "turned.tsv": lambda genes: delimited(genes.T, sep="\t"),
    "european.csv": lambda genes: delimited(genes, sep=";", decimal=","),
    "r.txt": lambda genes: delimited(genes, sep="\t", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "xena.tsv": lambda genes: delimited(genes, sep="\t", index_label="sample"),
    "cbioportal.txt": lambda genes: annotated(genes, "Hugo_Symbol", Entrez_Gene_Id=7),
    "a.gct": lambda genes: as_gct(genes, "1.2"),
    "b.gct": lambda genes: as_gct(genes, "1.3"),
    "series_matrix.txt": as_series,
}
AWKWARD = [
    "007",
    "7",
    "NA",
    "null",
    "<script>",
    "=1+1",
    "../x",
    "a#b",
    "#1",
    "1e5",
    "é",
    "a,b",
    'say "x"',
    "a;b",
    "1.10",
]
IDS = st.sampled_from(AWKWARD) | st.from_regex(r"[PQ][A-Z0-9_-]{0,5}", fullmatch=True)


@st.composite
def cohorts(draw):
    samples = draw(st.lists(IDS, min_size=2, max_size=7, unique=True))
    genes = draw(st.lists(st.from_regex(r"[K-N][K-N]\d{1,2}", fullmatch=True), min_size=2, max_size=7, unique=True))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    values = rng.normal(4, 4, (len(samples), len(genes))).round(draw(st.sampled_from([1, 3, 12])))
    clinical = {
        "stage": rng.choice(["II", "IV b", "côlon"], len(samples)),
        "age": rng.integers(1, 900, len(samples)) / 8,
    }
    return pd.DataFrame(values, samples, genes), pd.DataFrame(clinical, samples)


@settings(max_examples=15)
@given(cohorts())
def test_any_cohort_reads_back_equal_in_every_form(cohort):
    expression, clinical = cohort
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, form in TEXT_FORMS.items():
            (folder / name).write_bytes(form(expression.T).encode())
        expression.T.to_csv(folder / "a.tsv.gz", sep="\t")
        expression.T.to_parquet(folder / "a.parquet")
        expression.to_parquet(folder / "turned.parquet")
        with pd.ExcelWriter(folder / "a.xlsx") as book:
            expression.T.to_excel(book)
            for cell in book.sheets["Sheet1"][1][1:]:
                cell.data_type = "s"
        files = sorted(folder.iterdir())
        clinical[::-1].to_csv(folder / "c.csv", index_label="sample_id")
        clinical.to_csv(folder / "c.tsv", sep="\t")
        clinical.to_parquet(folder / "c.parquet")
        for at, file in enumerate(files):
            read = ch.read_cohort(file, folder / ["c.csv", "c.tsv", "c.parquet"][at % 3])
            pd.testing.assert_frame_equal(read.expression, expression, rtol=1e-14, obj=file.name)
            pd.testing.assert_frame_equal(read.clinical, clinical, check_dtype=False, obj=file.name)


@settings(max_examples=15)
@example(["#1", "007"], 0)
@given(st.lists(IDS, min_size=1, max_size=4, unique=True), st.integers(0, 999))
def test_any_segmentation_reads_back_equal_in_every_form(samples, seed):
    rng = np.random.default_rng(seed)
    rows = [
        (sample, chromosome, start, start + rng.integers(10**6), 9, round(rng.normal(), 4))
        for sample in sorted(samples)
        for chromosome in ("2", "10", "X")
        for start in (1, 2 * 10**6)
    ]
    table = pd.DataFrame(rows, columns=["sample", "chromosome", "start", "end", "probes", "value"])
    igv, gdc = (
        "ID chrom loc.start loc.end num.mark seg.mean",
        "GDC_Aliquot Chromosome Start End Num_Probes Segment_Mean",
    )
    forms = [(table, igv.split()), (table.assign(chromosome="chr" + table["chromosome"]), gdc.split())]
    with tempfile.TemporaryDirectory() as scratch:
        for written, header in [*forms, (table.replace({"chromosome": {"X": "23"}}), False)]:
            written.to_csv(path := Path(scratch) / "a.seg", sep="\t", header=header, index=False)
            assert (
                ch.read_segments(path).segments.to_numpy().tolist() == table.drop(columns="probes").to_numpy().tolist()
            )


def test_anndata_in_memory_and_on_disk(tmp_path):
    anndata = pytest.importorskip("anndata")
    from scipy.sparse import csr_matrix

    obs = pd.DataFrame({"stage": pd.Categorical(["IV", "II"])}, index=["007", "NA"])
    var = pd.DataFrame({"gene_name": ["ESR1", "GATA3"]}, index=["e1", "e2"])
    data = anndata.AnnData(csr_matrix([[1.5, 0], [3, 4]]), obs, var)
    data.write_h5ad(tmp_path / "a.h5ad")
    for source in (data, tmp_path / "a.h5ad"):
        cohort = ch.read_cohort(source)
        assert cohort.by_symbol().to_dict("list") == {"ESR1": [1.5, 3], "GATA3": [0, 4]}
        assert cohort.labels("stage").to_dict() == {"007": "IV", "NA": "II"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "gene,a,b,a\nESR1,1,2,3\n", '"a" occurs more than once'),
        ("a.csv", "gene,a,b\nESR1,1,2\nTP53,1\nKIT,3,4\n", "Line 3 .* has 2 cells"),
        ("a.csv", 'gene,a,b\nESR1,1,2\nKIT,3,"4\nTP53,1,2\n', "Line 3 .* quotation"),
        ("a.csv", "gene,a,b\nESR1,1,2\nTP53,low,3\nKIT,3,4\n", 'column "a", row 2 .*"low"'),
        ("a.tsv", "gene\ta\tb\nESR1\t1,234\t12\n", "decimals or thousands.*--decimal"),
        ("a.tsv", "gene\ta\tb\nESR1\t17.830\t369\n", "decimals or thousands"),
        ("a.csv", "id,q,r,t\nu,1,2,3\nv,4,5,6\n", "genes or samples.*--orientation"),
        ("a.csv", "ESR1,1.5,2.5\nTP53,3.5,4.5\n", "Add a header"),
        ("a.csv", "P1,P2\n1.5,2.5\n3.5,4.5\n", "has no ids"),
        ("a.csv", "gene,sample,value\n" + "ESR1,a,1\nKIT,a,2\n" * 20, "one row for each gene"),
        ("a.csv", SEGMENTS, "read_segments"),
        ("a.csv", "gene,a\n", "no rows"),
        ("a.csv", "", "is empty"),
        ("a.csv", "gene,a,b\nESR1,NA,NA\n", "no values"),
        ("a.gct", "#1.2\n3\t2\nName\tDescription\ta\tb\nESR1\tna\t1\t2\n", "declares 3 rows and 2 samples.* 1 and 2"),
        ("a.csv.gz", gzip.compress(EXPRESSION.encode(), mtime=0)[:-12], r"a\.csv\.gz.* cut off"),
        ("a.xlsx", EXPRESSION, r"a\.xlsx.* cannot be read"),
        ("a.parquet", EXPRESSION, r"a\.parquet.* cannot be read"),
        ("a.pkl", b"\x80\x04\x95\x05\x00\x00\x00\x00\x00\x00\x00K\x01.", "not text"),
        ("a.txt", '!Series_title\t"t"\n!series_matrix_table_begin\nID_REF\tGSM1\np\t1\n', "cut off"),
        ("a.gct", "#1.2\n100001\t2\n", "limits"),
        ("a.csv", "gene,a,b\n" + "ENSG00000000001,1,2\n" * 100_001, "100,001 features.*limits"),
        ("a.csv", "gene,a,b\n" + "g,1,2\n" * 130_000, "at least .* limits"),
        ("a.csv", "gene," + ",".join(f"s{at}" for at in range(5001)) + "\nESR1" + ",1" * 5001, "5,001 samples.*limits"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
def test_bad_expression_files_are_refused_with_their_cause(write, name, content, message):
    with pytest.raises(ch.InputError, match=message) as refusal:
        ch.read_cohort(write(name, content))
    assert "\n" not in str(refusal.value)


def test_missing_files_and_folders(tmp_path, write):
    with pytest.raises(ch.InputError, match=r"no file .*absent"):
        ch.read_cohort(tmp_path / "absent.csv")
    with pytest.raises(ch.InputError, match="needs one file named expression"):
        read_folder(tmp_path)
    write("expression.csv", "probe,a,b\n1_at,1,2\nENSG00000091831.7,3,4\n")
    write("platform.tsv", "id\tGene Symbol\n1_at\tKIT\n")
    assert read_folder(tmp_path).features["symbol"].iloc[0] == "KIT"
    ensembl = write("genes.csv", "id,symbol\nENSG00000091831,ESR1\n")
    assert list(read_folder(tmp_path, platform=ensembl).by_symbol()) == ["ESR1"]


def test_the_check_command(write, capsys):
    files = ["--clinical", str(write("c.csv", CLINICAL)), "--time", "months", "--event", "status"]
    for data in ([], ["--expression", write("e.csv", EXPRESSION)], ["--segments", write("s.csv", SEGMENTS)]):
        with pytest.raises(SystemExit, match="0"):
            main(["check", *files, *map(str, data), "--decimal", "point"])
        printed = capsys.readouterr().out
        assert ("1 event in 3" if "--segments" in data else "2 events in 4") in printed and '"months": time' in printed
    for arguments, message in [([], "nothing to check"), ([*files, "--label", "grade"], 'no column "grade"')]:
        with pytest.raises(SystemExit, match="2"):
            main(["check", *arguments])
        assert message in capsys.readouterr().err


def test_awkward_ids_stay_text_in_a_report_page(write, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr("cancerhet.reporting.page.display", lambda html: shown.append(html.data))
    expression = write("e.csv", "gene,<script>,=1+1,../x,<b>\nESR1,1,2,3,4\n")
    cohort = ch.read_cohort(expression, write("c.csv", "id,n\n<script>,1\n=1+1,2\n../x,3\n"))
    page = Page(tmp_path / "out")
    page.audit(cohort.audit)
    page.table(cohort.expression.rename_axis("sample_id"), "values")
    html = "".join(shown)
    assert "&lt;script&gt;" in html and "&lt;b&gt;" in html and "<script>" not in html
    saved = pd.read_csv(tmp_path / "out" / "tables" / "values.tsv", sep="\t")
    assert list(saved["sample_id"]) == ["<script>", "'=1+1", "../x"]


def test_options_settle_ambiguous_files(write):
    path = write("a.tsv", "id\tq\tr\tt\nu\t1,234\t2\t3\n")
    for decimal, value in [("point", 1234), ("comma", 1.234)]:
        cohort = ch.read_cohort(path, decimal=decimal, orientation="samples-in-rows", scale="log")
        assert cohort.expression.loc["u", "q"] == value


def test_one_clinical_column_settles_the_decimal_mark_of_another(write):
    assert list(read_clinical(write("c.csv", "id;size;days\na;1,5;1.234\nb;2;56\n"))["days"]) == [1234, 56]
    with pytest.raises(ch.InputError, match="decimals or thousands"):
        ch.read_cohort(write("e.csv", EXPRESSION), write("c.csv", "id;t;e\nP1;1.234;1\nNA;56;0\n"), time="t", event="e")


def test_id_columns_are_found(write):
    expression = write("e.csv", ",gene,P1,P2\n0,ESR1,1,2\n1,KIT,3,4\n")
    for clinical in [
        "stage,tube\nII,P2\nIV,P1\n",
        "PATIENT_ID,SAMPLE_ID,stage\nx,P1,IV\ny,P2,II\n",
        "id,P2,P1\nstage,II,IV\n",
    ]:
        cohort = ch.read_cohort(expression, write("c.csv", clinical))
        assert cohort.clinical["stage"].to_dict() == {"P1": "IV", "P2": "II"} and list(cohort.expression) == [
            "ESR1",
            "KIT",
        ]
    assert ch.read_cohort(write("e.csv", "P1,P2,gene\n1,2,ESR1\n3,4,KIT\n")).expression.equals(cohort.expression)


def test_clinical_columns_beside_genes_are_not_analysed_as_genes(write):
    table = "sample_id,ESR1,lived,died,age,KIT,arm\na,1,30,1,61,2,x\nb,3,12,0,47,4,y\n"
    cohort = ch.read_cohort(write("a.csv", table), time="lived", event="died")
    assert list(cohort.expression) == ["ESR1", "KIT"] and list(cohort.survival["time"]) == [30, 12]


def test_missing_words_are_imputed_and_never_zero(write):
    rows = "".join(f"g{at},8,{word},9,10\n" for at, word in enumerate(["#NUM!", "null", "NA", "", "#N/A", "9"]))
    cohort = ch.read_cohort(write("a.csv", f"gene,a,b,c,d\n{rows}"))
    assert np.allclose(cohort.expression.loc["b"], 9) and "Imputed 5 missing values" in audit(cohort)


@pytest.mark.parametrize(
    ("last", "value"), [("2.5", 2.5), ("NA", np.nan), ("#NUM!", np.nan), ("2,5", 2.5), ("x", None)]
)
def test_the_last_cell_of_a_long_column_counts(last, value):
    cells = pa.chunked_array([["1", "2"] * 100_000, ["3", ""] * 100_000, [last]])
    if value is None:
        with pytest.raises(ch.InputError, match='400000 holds "x"'):
            to_numbers(cells, str)
    else:
        np.testing.assert_array_equal(to_numbers(cells, str), [1, 2] * 100_000 + [3, np.nan] * 100_000 + [value])


def test_featurecounts(write):
    header = "Geneid\tChr\tStart\tEnd\tStrand\tLength\tbam/a.sorted.bam\tbam/b.sorted.bam"
    rows = "ESR1\t6;6\t1;50\t9;90\t+;+\t900\t0\t0\nKIT\t4\t1\t9\t-\t70\t5\t10\nMET\t7\t1\t9\t-\t70\t15\t30"
    cohort = ch.read_cohort(
        write("a.txt", f'# Program:featureCounts; Command:"featureCounts" "-a"\n{header}\n{rows}\n')
    )
    assert list(cohort.expression.index) == ["a", "b"] and np.allclose(*cohort.expression.to_numpy())


def test_star_columns_are_strands_and_not_samples(write, tmp_path):
    for sample, reads in [("a", 3 * 10**6), ("b", 2 * 10**6)]:
        rows = f"N_unmapped\t9\t9\t9\nN_noFeature\t5\t9999999\t5\nESR1\t1\t2\t{reads}\nKIT\t1\t2\t{4 * 10**6 - reads}\n"
        write(f"{sample}_ReadsPerGene.out.tab", rows)
    expected = pd.DataFrame({"ESR1": [750_001, 500_001], "KIT": [250_001, 500_001]}, index=["a", "b"])
    pd.testing.assert_frame_equal(ch.read_cohort(tmp_path).expression, np.log2(expected))
    header = (
        "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\tstranded_second\ttpm\n"
    )
    gdc = ch.read_cohort(write("c.tsv", f"{header}N_unmapped\t\t\t9\t9\t9\t\nENSG1.2\tESR1\tcoding\t80\t41\t39\t2.5\n"))
    assert gdc.expression.shape == (1, 1) and list(gdc.features["symbol"]) == ["ESR1"] and "unstranded" in audit(gdc)


def test_gct_13_carries_symbols_and_clinical_data(write):
    body = "id\tsymbol\ta\tb\nstage\tna\tII\tIV\nage\tna\t61\t47\n1_at\tESR1\t9.1\t5.2\n"
    cohort = ch.read_cohort(write("a.gct", f"#1.3\n1\t2\t1\t2\n{body}"), write("c.csv", "id,arm\nB,y\nA,x\n"))
    assert cohort.clinical.loc["b"].to_dict() == {"arm": "y", "stage": "IV", "age": 47}
    assert cohort.by_symbol().to_dict("list") == {"ESR1": [9.1, 5.2]}


def test_cls_must_fit_its_declaration_and_its_samples(write):
    for content, message in [
        ("4 2 1\n# A B\n0 1 1\n", "declares 4 samples"),
        ("3 2 1\n# A B\n0 1 1\n", "3 labels for 4"),
    ]:
        with pytest.raises(ch.InputError, match=message):
            ch.read_cohort(write("e.csv", EXPRESSION), write("a.cls", content))


def test_geo_characteristics_are_filed_by_key(write):
    rows = ["stage: II\tage: 47\tStage: IV", "age: 61\tdrug: a\tage: 50; sex: f", "\tdrug: b\tat: 10:30"]
    about = "".join(f"!Sample_characteristics_ch1\t{row}\n" for row in rows)
    table = "!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\tGSM3\np\t1\t2\t3\n!series_matrix_table_end\n"
    clinical = ch.read_cohort(write("a.txt", about + table)).clinical
    assert [row.dropna().to_dict() for _, row in clinical.iterrows()] == [
        {"stage": "II", "age": 61},
        {"age": 47, "drug": "a", "drug (2)": "b"},
        {"stage": "IV", "age": 50, "sex": "f", "at": "10:30"},
    ]


def test_cnvkit_folder_and_unusable_segments(write, tmp_path):
    for sample in ("a", "b.call"):
        write(
            f"{sample}.cns",
            "chromosome\tstart\tend\tgene\tlog2\tdepth\nchr1\t0\t100\tA,B\t0.5\t9\nchrM\t0\t9\t-\t1\t9\n",
        )
    read = ch.read_segments(tmp_path)
    assert read.segments.to_numpy().tolist() == [["a", "1", 1, 100, 0.5], ["b", "1", 1, 100, 0.5]]
    assert 'Left out 2 segments on "M"' in audit(read)
    with pytest.raises(ch.InputError, match="absolute copy numbers"):
        ch.read_segments(write("a.txt", "GDC_Aliquot,Chromosome,Start,End,Copy_Number\na,1,1,9,2\n"))


@pytest.mark.parametrize("as_in_pandas_3", [False, True])
def test_a_segment_without_a_chromosome_is_left_out(as_in_pandas_3):
    with pd.option_context("future.infer_string", as_in_pandas_3):
        table = pd.DataFrame({"sample": "a", "chromosome": [1, None, 2], "start": [1, 50, 1], "end": [9, 90, 9]})
        read = Segments(table.assign(value=[0.1, 0.9, -0.1]))
    assert list(read.segments["value"]) == [0.1, -0.1] and "Left out 1 segment" in audit(read)


def test_each_base_of_a_segmentation_counts_once(write):
    rows = ["a,1,1,100,0.1", "a,chr1,100,200,0.2", "a,1,100,200,0.2", "a,1,120,130,0.9", "a,1,150,300,0.3"]
    segments = ch.read_segments(write("a.csv", "\n".join(rows))).segments
    assert segments[["start", "end", "value"]].to_numpy().tolist() == [[1, 100, 0.1], [101, 200, 0.2], [201, 300, 0.3]]
