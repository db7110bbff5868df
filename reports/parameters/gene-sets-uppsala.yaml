# The gene-sets paper's Uppsala cohort: 251 breast tumours on HG-U133A.
#   cancerhet report gene-sets --parameters reports/parameters/gene-sets-uppsala.yaml
# Not run against GEO itself. Confirm the column names first with `cancerhet check`.
# You supply, for the survival tests: a clinical table by GSM id, since the series matrix holds no follow-up.
# Add it with --clinical, --time and --event. The gene sets themselves need nothing more.
expression: GSE3494-GPL96
