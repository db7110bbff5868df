# The gene-sets paper's TRANSBIG cohort: breast tumours on HG-U133A, with time to distant metastasis.
#   cancerhet report gene-sets --parameters reports/parameters/gene-sets-transbig.yaml
# Not run against GEO itself. Confirm the column names first with `cancerhet check`.
# You supply nothing: follow-up and ER status are among the series' characteristics.
expression: GSE7390
time: t.dmfs
event: e.dmfs
label: er
