"""Print the benchmark's scores of the embedding, graph and labels in an .h5ad file.

score.py BENCH_DIR FILE
"""

import importlib.util
import json
import sys
from pathlib import Path

import anndata

spec = importlib.util.spec_from_file_location("benchmark", Path(sys.argv[1]) / "score.py")
assert spec is not None and spec.loader is not None
benchmark = importlib.util.module_from_spec(spec)
spec.loader.exec_module(benchmark)

data = anndata.read_h5ad(sys.argv[2])
points = data.obsm["points"]
print(json.dumps([benchmark.score(points, data.obs, graph) for graph in (data.obsp["graph"], None)]))
