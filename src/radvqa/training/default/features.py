"""The int8 encoder's outputs for every image that later stages read. All that follows is fitted on these."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from radvqa.cores import usable_cores
from radvqa.images import model_input, read_image
from radvqa.model.encoder import Features
from radvqa.model.runtime import Floats, Graph
from radvqa.sources import Record
from radvqa.training.default.backbone import IMAGE_SIZE


def store_features(graph_file: Path, records: Sequence[Record], folder: Path) -> None:
    graph = Graph(graph_file)

    def encode(record: Record) -> dict[str, Floats]:
        return graph({"pixels": model_input(read_image(record.image), IMAGE_SIZE)})

    files = {
        name: np.lib.format.open_memmap(
            folder / f"{name}.npy", "w+", np.float32, (len(records), *first.shape)
        )
        for name, first in encode(records[0]).items()
    }

    def store(place: int) -> None:
        for name, output in encode(records[place]).items():
            files[name][place] = output

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(tqdm(pool.map(store, range(len(records))), "int8 encoder", len(records), mininterval=2))
    for file in files.values():
        file.flush()


def load_features(records: Sequence[Record], folder: Path) -> dict[Record, Features]:
    files = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in sorted(folder.glob("*.npy"))}
    return {
        record: Features(np.zeros(0, np.uint8), {name: file[place] for name, file in files.items()})
        for place, record in enumerate(records)
    }
