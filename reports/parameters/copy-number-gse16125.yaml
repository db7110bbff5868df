# The copy-number paper's colorectal cohort, GSE16125.
#   cancerhet report copy-number --parameters reports/parameters/copy-number-gse16125.yaml
# Not run against GEO itself. Confirm the column names first with `cancerhet check`.
# You supply both files. cancerhet does not segment arrays: take the series' 250K SNP arrays from GEO and segment them
# into a SEG file of log2 ratios (the paper used CNAG 2.0). The clinical table needs each sample's stage; the paper
# kept 10 patients at stage II, 10 at III and 23 at IV.
segments: GSE16125/segments.seg
clinical: GSE16125/clinical.csv
label: stage
