"""Compares the projector's UMAP and t-SNE with umap-learn and scikit-learn, at their defaults.

Run it from the repository's root after `npm run build`, with a Python that has both. It prints the
share of each point's ten nearest neighbours that are so in the picture too, and the seconds of CPU.
"""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from umap import UMAP

REFERENCES = {"umap": UMAP, "tsne": TSNE}


def node(*arguments: str) -> str:
    return subprocess.check_output(["node", *arguments], text=True)


def data_sets() -> Iterator[tuple[str, np.ndarray]]:
    rings = (
        "import('./tests/support/layouts.mjs').then(m => console.log(JSON.stringify(m.rings())))"
    )
    yield "rings", np.array(json.loads(node("-e", rings)))
    yield "digits", datasets.load_digits().data
    yield "Swiss roll", datasets.make_swiss_roll(3000, noise=0.3, random_state=0)[0]
    # Too many to compare all pairs: 30 clusters, each spread over 5 directions of its own.
    random = np.random.default_rng(0)
    clusters = [
        random.normal(size=100) + random.normal(size=(500, 5)) @ random.normal(size=(5, 100)) / 2
        for _ in range(30)
    ]
    yield "clusters", np.concatenate(clusters) + random.normal(size=(15_000, 100)) / 10


def neighbours_kept(points: np.ndarray, places: np.ndarray) -> float:
    before, after = (
        NearestNeighbors(n_neighbors=10).fit(each).kneighbors(return_distance=False)
        for each in (points, places)
    )
    return float((before[:, :, None] == after[:, None, :]).any(axis=2).mean())


def ours(points: np.ndarray, method: str) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "points.npz"), points)
        seconds = float(node("tests/evaluation/lay-out.mjs", folder, method))
        return np.fromfile(Path(folder, "places.f32"), np.float32).reshape(-1, 3), seconds


def theirs(points: np.ndarray, method: str) -> tuple[np.ndarray, float]:
    start = time.process_time()
    places = REFERENCES[method](random_state=0, n_jobs=1).fit_transform(points)
    return places, time.process_time() - start


if __name__ == "__main__":
    for name, values in data_sets():
        points = values.astype(np.float32)
        print(
            name,
            points.shape,
            f"pca {neighbours_kept(points, ours(points, 'pca')[0]):.3f}",
        )
        for method in REFERENCES:
            for maker in (ours, theirs):
                places, seconds = maker(points, method)
                kept = neighbours_kept(points, places)
                print(
                    f"  {method} {maker.__name__:6} {kept:.3f} in {seconds:.1f} s",
                    flush=True,
                )
