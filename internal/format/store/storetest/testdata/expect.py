"""Record what h5py or zarr reads from a store, for storetest.Compare."""

import json
from pathlib import Path

import numpy as np

KINDS = {"b": "booleans", "i": "integers", "u": "integers", "f": "real numbers"}


def describe(values, **place):
    values = np.asarray(values)
    if values.dtype.names:
        for name in values.dtype.names:
            yield from describe(values[name], **{**place, "Fields": [*place.get("Fields", []), name]})
    elif values.dtype.kind in KINDS:
        numbers = values.astype(float).ravel().tolist()
        yield {**place, "Shape": values.shape, "Kind": KINDS[values.dtype.kind], "Numbers": numbers}
    else:
        strings = [text.decode() if isinstance(text, bytes) else text for text in values.ravel().tolist()]
        yield {**place, "Shape": values.shape, "Kind": "text", "Strings": strings}


def walk(node, path=""):
    for name, value in node.attrs.items():
        yield from describe(value, Path=path, Attribute=name)
    if hasattr(node, "keys"):
        names = sorted(node.keys())
        yield {"Path": path, "Members": names}
        for name in names:
            yield from walk(node[name], f"{path}/{name}")
    elif hasattr(node, "shape"):
        yield from describe(node[...], Path=path)


def expect_values(path, root):
    Path(f"{path}.json").write_text(json.dumps(list(walk(root))))


def expect_refusals(path, reasons):
    Path(f"{path}.json").write_text(json.dumps([{"Path": name, "Refusal": text} for name, text in reasons.items()]))
