# ruff: noqa: F821 - this runs after the recipes, and uses their variables.
assert cells.obs["finer"].nunique() >= cells.obs["leiden"].nunique() > 5
assert sc.get.obs_df(rna, ["MS4A1", "label"]).groupby("label", observed=True)["MS4A1"].mean().idxmax() == "B"
protein = study["adt"].to_df()["CD19"]
assert protein.groupby(study.obs["label"][protein.index], observed=True).mean().idxmax() in ("B", "Plasmablast")
assert (study.obsm["X_umap"] == cells[study.obs_names].obsm["X_umap"]).all()
