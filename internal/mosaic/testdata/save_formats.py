"""Save one CITE-seq batch in the working folder in each format, and print the sample sheets that list it."""

from pathlib import Path

import anndata
import mudata
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

RNG = np.random.default_rng(0)
BARCODES = ["".join(RNG.choice(list("ACGT"), 16)) + "-1" for _ in range(30)]
GENES = ["ACTB", "LYZ", "CD3E", "MS4A1", "NKG7", "HLA-DRA"]
ANTIBODIES = ["CD3", "CD19", "IgG1_control"]


def counts(features: list[str]) -> anndata.AnnData:
    values = RNG.poisson(3, (len(BARCODES), len(features))).astype(np.float32)
    return anndata.AnnData(sp.csr_matrix(values), pd.DataFrame(index=BARCODES), pd.DataFrame(index=features))


def sheet(name: str, rna: str, adt: str, element: str = "") -> None:
    Path(name).write_text(f"batch,modality,path,element\na,adt,{adt},\na,rna,{rna},{element}\n")
    print(name)


def save_tenx(folder: Path, rna: anndata.AnnData, adt: anndata.AnnData) -> None:
    folder.mkdir()
    scipy.io.mmwrite(folder / "matrix.mtx", sp.hstack([rna.X, adt.X]).T.astype(int))
    (folder / "barcodes.tsv").write_text("\n".join(BARCODES) + "\n")
    types = ["Gene Expression"] * len(GENES) + ["Antibody Capture"] * len(ANTIBODIES)
    rows = [f"{name}\t{name}\t{kind}\n" for name, kind in zip(GENES + ANTIBODIES, types, strict=True)]
    (folder / "features.tsv").write_text("".join(rows))


def main() -> None:
    rna, adt = counts(GENES), counts(ANTIBODIES)
    rna.write_h5ad("rna.h5ad")
    adt.write_h5ad("adt.h5ad")
    sheet("h5ad.csv", "rna.h5ad", "adt.h5ad")

    mudata.MuData({"prot": adt.copy(), "rna": rna.copy()}).write("both.h5mu")
    sheet("h5mu.csv", "both.h5mu", "both.h5mu")

    save_tenx(Path("tenx"), rna, adt)
    sheet("tenx.csv", "tenx", "tenx")

    rna.write_zarr("rna.zarr")
    adt[::-1].to_df().T.rename(columns=lambda barcode: barcode.replace("-", ".")).to_csv("adt.csv.gz")
    sheet("zarr_and_table.csv", "rna.zarr", "adt.csv.gz")

    processed = rna.copy()
    processed.layers["kept"], processed.X = rna.X.tocsc(), 2 * rna.X
    processed.obsm["protein_expression"] = adt.to_df()
    processed.write_h5ad("processed.h5ad")
    sheet("element.csv", "processed.h5ad", "processed.h5ad", "layers/kept")


if __name__ == "__main__":
    main()
