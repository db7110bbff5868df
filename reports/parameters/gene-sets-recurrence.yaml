# The sets that recur in the gene-sets paper's three Affymetrix cohorts.
#   cancerhet report gene-sets --parameters reports/parameters/gene-sets-recurrence.yaml
# Not run against GEO itself. Confirm the column names first with `cancerhet check`.
# You supply, for the paper's fourth cohort: the NKI data, which is not among these series, as a folder added below.
# Survival is left to the three single-cohort files, because each series names its columns differently.
cohort: [GSE3494-GPL96, GSE1456-GPL96, GSE7390]
