# The intercohort paper's Ewing sarcoma cohorts, GSE7007 and E-MEXP-1142.
#   cancerhet report intercohort --parameters reports/parameters/intercohort-ewing.yaml
# Not run against GEO itself. Confirm the column names first with `cancerhet check`.
# You supply two folders, each with expression.*, platform.* (probe ids and symbols) and clinical.*:
#   GSE7007/      the series matrix, saved as expression.txt.gz. The series also holds cell lines, so list only the
#                 tumours (27 in the paper) in clinical.csv; samples that it does not list are left out.
#   E-MEXP-1142/  the tumours of this ArrayExpress study, which cancerhet cannot download.
# Where a cohort's values show no cutoff between silent and expressed genes, add expressed_genes and silent_genes.
cohort: [GSE7007/, E-MEXP-1142/]
genes: [LSD1, EZH2, CXCR4]
