# This runs after the recipe, and uses its variables.
expression <- FetchData(study, "MS4A1")[[1]]
study <- FindNeighbors(study, reduction = "scmosaic", dims = seq_len(ncol(study[["scmosaic"]])))
study <- FindClusters(study, resolution = 0.5)
stopifnot(
  ncol(study) == 2400,
  study$nCount_RNA == study$rna_depth,
  is.na(study$adt_features) != study$batch %in% c("donor3", "donor6", "donor7"),
  names(which.max(tapply(expression, study$label, mean))) == "B",
  sum(apply(table(study$seurat_clusters, study$label), 1, max)) > 0.8 * ncol(study)
)
