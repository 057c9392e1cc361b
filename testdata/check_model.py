"""Place a result's cells as docs/model.md says, and compare with its embedding: check_model.py RESULT

Every cell must have all of its batch's modalities.
"""

import json
import re
import sys
from pathlib import Path

import anndata
import h5py
import numpy as np
from scipy.special import softmax


def members(group: h5py.Group, name: str) -> list[h5py.Group]:
    return [group[name][str(i)] for i in range(len(group.get(name, ())))]


def unit(points: np.ndarray) -> np.ndarray:
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def memberships(points: np.ndarray, states: h5py.Group, priors: np.ndarray | float = 0) -> np.ndarray:
    return softmax(2 * unit(points) @ states["centres"][()].T / states["width"][()] + priors, axis=1)


def normalised(counts: np.ndarray, modality: str, depth: float) -> np.ndarray:
    if modality == "adt":
        return np.log1p(counts / np.exp(np.log1p(counts).mean(axis=1, keepdims=True)))
    if modality == "atac":
        return (counts > 0) / np.sqrt((counts > 0).sum(axis=1, keepdims=True) / depth)
    return np.log1p(counts * depth / counts.sum(axis=1, keepdims=True))


def overlap(peak: str, other: str) -> bool:
    (contig, start, end), (other_contig, other_start, other_end) = (re.split("[:-]", name) for name in (peak, other))
    return contig == other_contig and int(start) < int(other_end) and int(other_start) < int(end)


def scores(view: h5py.Group, batch: str, path: Path) -> np.ndarray:
    modality, counts = view["modality"].asstr()[()], anndata.read_h5ad(path).to_df()
    sample = next(s for s in members(view, "samples") if s["batch"].asstr()[()] == batch)
    same, present = overlap if modality == "atac" else str.__eq__, list(counts.columns)
    columns = np.array(
        [next((i for i, x in enumerate(present) if same(x, name)), -1) for name in view["names"].asstr()]
    )
    seen = columns >= 0
    values = normalised(counts.to_numpy(), modality, view["depth"][()])[:, columns[seen]]
    means, w = view["means"][seen], view["loadings"][()][seen]
    y = sample["gain"][()] * (values * view["scales"][seen] - means)
    if modality == "atac":
        y -= np.outer(y.sum(axis=1), means / means.sum())

    own = y @ w @ np.linalg.inv(w.T @ w + view["prior"][()] * np.eye(w.shape[1])) * view["weights"][()]
    own[sample["rows"][()]] *= np.maximum(1 - view["overfit"][()] / (view["strengths"][()] + 1e-20), 0)
    guide = [y @ view["guide/loadings"][()][seen]] if "guide" in view else []
    lessons = [y @ lesson[()][seen] for lesson in members(view, "lessons")]
    for echo in members(sample, "echoes"):
        lessons[echo["lesson"][()]][echo["rows"][()]] -= echo["scores"][()]
    return np.hstack([own, *guide, *lessons])


def corrected(owner: h5py.Group, batch: int, points: np.ndarray) -> np.ndarray:
    if "alignment" not in owner:
        return points
    points = moved = (points + owner["alignment/shifts"][batch]) @ owner["alignment/filter"][()]
    for step in members(owner["alignment"], "rounds"):
        shares = memberships(points, step["states"], step["priors"][batch])
        points = moved + shares @ step["shifts"][batch * shares.shape[1] : (batch + 1) * shares.shape[1]]
    return points


def joined(joint: h5py.Group, views: dict[int, np.ndarray], count: int) -> np.ndarray:
    while len(views) < count:
        known = dict(views)
        for link in members(joint, "links"):
            if link["from"][()] in known and link["to"][()] not in views:
                d = known[link["from"][()]] - link["origin"][()]
                local = memberships(d @ link["shared"][()], link["states"]) @ link["offsets"][()]
                views[link["to"][()]] = d @ link["map"][()] + local
    return (np.hstack([views[i] for i in range(count)]) - joint["origin"][()]) @ joint["axes"][()]


def main() -> None:
    result = Path(sys.argv[1])
    model, manifest = h5py.File(result / "model.h5"), json.loads((result / "mosaic.json").read_text())
    views, points = members(model, "views"), []
    for number, batch in enumerate(model["batches"].asstr()[()]):
        files = {manifest["modalities"][f["modality"]]["name"]: f["name"] for f in manifest["batches"][number]["files"]}
        own = {
            i: corrected(view, number, scores(view, batch, result / "counts" / name))
            for i, view in enumerate(views)
            if (name := files.get(view["modality"].asstr()[()]))
        }
        points.append(corrected(model, number, joined(model["joint"], own, len(views))))
    placed, simplex = unit(np.vstack(points)), model["simplex"]
    factors = placed @ simplex["slopes"][()] + simplex["intercepts"][()]
    with h5py.File(result / "integrated.h5ad") as cells:
        np.testing.assert_allclose(placed, cells["obsm/X_scmosaic"], atol=1e-3)
        np.testing.assert_allclose(factors, cells["obsm/X_factors"], atol=1e-3)
        np.testing.assert_allclose(factors @ simplex["corners"][()], placed, atol=1e-3)


if __name__ == "__main__":
    main()
