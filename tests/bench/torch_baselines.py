"""Times the matrix tasks of bench-device with torch and CuPy, and prints the seconds as JSON.

Usage: torch_baselines.py [DIRECTORY], where `bench-device CORPUS DIRECTORY` wrote its vectors.
A library, a GPU or the vectors that are not there give "missing". Inputs start on the GPU.

`neighbours` is lgd's task: exact cosines over all connectors, by a sparse product. It times
blocks of words from all over the ranking, and scales up. `neighbours_cut` is an easier task:
half precision, over the 4,096 commonest connectors alone.
"""
import importlib
import json
import statistics
import sys
import time
import warnings
from pathlib import Path
from typing import Any, Callable, NamedTuple, Optional

TOP = 20
CUT_COLUMNS = 4096
CUT_BLOCK = 8192
SPARSE_BLOCK = 512
SAMPLED_BLOCKS = 4


class Vectors(NamedTuple):
    """Sparse rows of length 1, with the commonest connector as column 0."""

    starts: Any
    rows: Any
    columns: Any
    values: Any
    shape: tuple[int, int]


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except (ImportError, OSError):
        return None


def median_seconds(run: Callable[[], Any], wait: Callable[[], Any], runs: int = 3) -> float:
    times = []
    for _ in range(runs + 1):
        wait()
        start = time.perf_counter()
        run()
        wait()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def load_vectors(directory: Path) -> Vectors:
    numpy = library("numpy")
    all_starts = numpy.fromfile(directory / "starts.u32", "u4").astype("i8")
    words = numpy.fromfile(directory / "words.u32", "u4")
    lengths = numpy.diff(all_starts)[words]
    starts = numpy.concatenate([[0], lengths.cumsum()])
    entries = numpy.arange(starts[-1]) + (all_starts[words] - starts[:-1]).repeat(lengths)
    rows = numpy.arange(len(words)).repeat(lengths)
    connectors = numpy.fromfile(directory / "connectors.u32", "u4")[entries]
    values = numpy.fromfile(directory / "weights.u8", "u1")[entries].astype("f4")
    values /= numpy.sqrt(numpy.bincount(rows, values * values)).astype("f4")[rows]
    holders = numpy.bincount(connectors)
    columns = (-holders).argsort().argsort()[connectors]
    return Vectors(starts, rows, columns, values, (len(words), int((holders > 0).sum())))


def sparse_seconds(vectors: Vectors, block: Callable[[int, int], Any],
                   wait: Callable[[], Any]) -> float:
    count = vectors.shape[0]
    blocks = [(first, min(first + SPARSE_BLOCK, count))
              for first in range(0, count, -(-count // SAMPLED_BLOCKS))]
    seconds = median_seconds(lambda: [block(*span) for span in blocks], wait, runs=1)
    return seconds * count / sum(end - first for first, end in blocks)


def torch_neighbours(torch: Any, vectors: Vectors) -> dict[str, Any]:
    starts, rows, columns, values = (torch.as_tensor(part, device="cuda") for part in vectors[:4])
    matrix = torch.sparse_csr_tensor(starts.int(), columns.int(), values, vectors.shape)

    def block(first: int, end: int) -> Any:
        part = slice(int(vectors.starts[first]), int(vectors.starts[end]))
        queries = torch.zeros(vectors.shape[1], end - first, device="cuda")
        queries[columns[part], rows[part] - first] = values[part]
        return (matrix @ queries).T.contiguous().topk(TOP + 1)

    kept = columns < CUT_COLUMNS
    dense = torch.zeros(vectors.shape[0], CUT_COLUMNS, dtype=torch.half, device="cuda")
    dense[rows[kept], columns[kept]] = values[kept].half()
    return {
        "neighbours": sparse_seconds(vectors, block, torch.cuda.synchronize),
        "neighbours_cut": median_seconds(
            lambda: [(part @ dense.T).topk(TOP + 1) for part in dense.split(CUT_BLOCK)],
            torch.cuda.synchronize),
    }


def time_torch(vectors: Optional[Vectors]) -> Any:
    torch = library("torch")
    if not torch or not torch.cuda.is_available():
        return "missing"
    wait = torch.cuda.synchronize
    report = {"device": torch.cuda.get_device_name(), "neighbours": "missing"}
    if vectors:
        report.update(torch_neighbours(torch, vectors))

    def cosine(matrix: Any) -> Any:
        unit = torch.nn.functional.normalize(matrix)
        return unit @ unit.T

    single = torch.rand(2048, 4096, device="cuda")
    half = single.half()
    report["cosine"] = median_seconds(lambda: cosine(single), wait, runs=21)
    report["cosine_fp16"] = median_seconds(lambda: cosine(half), wait, runs=21)
    # A tenth of the documents at a time, as all of them would take 20 GB for each list.
    bits = torch.empty(10000, 100000, dtype=torch.half, device="cuda").bernoulli_(0.002)
    other = bits.clone()
    report["bitset"] = median_seconds(lambda: [bits @ other.T for _ in range(10)], wait)
    return report


def time_cupy(vectors: Optional[Vectors]) -> Any:
    cupy, sparse = library("cupy"), library("cupyx.scipy.sparse")
    if not cupy or not cupy.is_available():
        return "missing"
    if not vectors:
        return {"neighbours": "missing"}
    starts, rows, columns, values = (cupy.asarray(part) for part in vectors[:4])
    matrix = sparse.csr_matrix((values.copy(), columns, starts), shape=vectors.shape)

    def block(first: int, end: int) -> Any:
        part = slice(int(vectors.starts[first]), int(vectors.starts[end]))
        queries = cupy.zeros((vectors.shape[1], end - first), "f4", order="F")
        queries[columns[part], rows[part] - first] = values[part]
        return cupy.argpartition(-(matrix @ queries).T, TOP, axis=1)[:, :TOP + 1]

    return {"neighbours": sparse_seconds(vectors, block, cupy.cuda.Device().synchronize)}


def main() -> None:
    warnings.filterwarnings("ignore", "Sparse")  # torch says that they are in beta
    has_vectors = len(sys.argv) > 1 and library("numpy")
    vectors = load_vectors(Path(sys.argv[1])) if has_vectors else None
    print(json.dumps({"torch": time_torch(vectors), "cupy": time_cupy(vectors)}))


if __name__ == "__main__":
    main()
