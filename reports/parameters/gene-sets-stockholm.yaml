# The gene-sets paper's Stockholm cohort: breast tumours on HG-U133A, with relapse-free survival.
#   cancerhet report gene-sets --parameters reports/parameters/gene-sets-stockholm.yaml
# Not run against GEO itself. Confirm the column names first with `cancerhet check`.
# You supply, for tests within ER classes: a clinical table by GSM id with ER status, given as --clinical and --label.
expression: GSE1456-GPL96
time: SURV_RELAPSE
event: RELAPSE
