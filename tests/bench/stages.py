"""The parts that time the device's stages, by bench-device, with no daemon around them."""

from pathlib import Path

import peers
from harness import BUILD
from peers import Figures
from rows import Bench


def print_parsers(bench: Bench, device: Figures, prototypes: Figures) -> None:
    for parser, stage, peer in (("mst", "MST, all lengths", "prototype, up to 32 words"),
                                ("planar", "Planar parse, all lengths", ""),
                                ("tmfg", "Sentence TMFG, up to 17 words", "prototype")):
        row = device[parser]
        bench.time(stage, row["seconds"], row["floor"], peer,
                   row["sentences"] / prototypes[parser] if parser in prototypes else None,
                   (row["sentences"], "sentences"))


def print_matrices(bench: Bench, device: Figures, prototypes: Figures, libraries: Figures) -> None:
    def best(task: str) -> float | None:
        times = [figures.get(task) for figures in libraries.values() if isinstance(figures, dict)]
        return min((time for time in times if isinstance(time, float)), default=None)

    words = f"{device['bitset_words']:,}"
    # The libraries' bit matrix has one size only.
    is_full_size = (device["bitset_words"], device["bitset_documents"]) == (10000, 1000000)
    tasks = (
        ("cosine", "Cosine, 2,048 x 4,096", "bytes", "prototype", prototypes.get("cosine")),
        ("neighbours", f"Top 20 neighbours of {device['neighbour_words']:,} words", "bytes",
         "best of torch, CuPy", best("neighbours")),
        ("bitset", f"Bitset matrix, {words} x {words} x {device['bitset_documents']:,}", "bits",
         "torch fp16", best("bitset") if is_full_size else None),
    )
    ceilings = device["ceilings"]
    for task, stage, cells, peer, peer_seconds in tasks:
        for path in filter(device.__contains__, ("tensor", "portable")):
            row = device[path][task]
            floor = max(row["multiply_adds"] / ceilings[path][cells],
                        row.get("bytes", 0) / ceilings["bytes"])
            bench.time(f"{stage} ({path})", row["seconds"], floor, peer, peer_seconds)


def print_ceilings(bench: Bench, ceilings: Figures) -> None:
    bench.measure("Ceiling: device copy", f"{ceilings['bytes'] / 1e9:,.0f} GB/s")
    for path in filter(ceilings.__contains__, ("tensor", "portable")):
        bench.measure(f"Ceiling: {path} multiply-adds of bytes, of bits", ", ".join(
            f"{ceilings[path][cells] / 1e12:,.4g} T/s" for cells in ("bytes", "bits")))


def network(bench: Bench) -> None:
    figures = bench.network
    if "step" not in figures:
        bench.measure("Context model", "none for so large a corpus on a CPU")
        return
    ceilings = figures["ceilings"]
    # Tensor units multiply half as many bfloat16 as bytes.
    peak = ceilings["tensor"]["bytes"] / 2 if figures["is_tensor"] else \
        ceilings["portable"]["bytes"]
    shape = " x ".join(map(str, figures["sides"]))
    for task, title in (("step", "a step of training"), ("scoring", "scoring")):
        row = figures[task]
        floor = row["multiply_adds"] / peak
        bench.time(f"Context model of {shape}, {title}: {floor / row['seconds']:.0%} of "
                   f"{peak / 1e9:,.0f} G multiply-adds a second", row["seconds"], floor, "torch",
                   bench.torch_network.get(task), (row["places"], "tokens"))


def stages(bench: Bench) -> None:
    named, corpus = bench.named, bench.corpus
    device = peers.figures_of(BUILD / "bench-device", corpus, bench.scratch)
    prototypes = peers.figures_of(named.prototypes, corpus)
    rate = peers.figures_of(named.atomspace_gpu, corpus).get("counting")
    counting = device["counting"]
    bench.time("Counting kernel, into an empty table", counting["seconds"],
               counting["bytes"] / device["ceilings"]["bytes"], "atomspace-gpu",
               device["tokens"] / rate if rate else None, (device["tokens"], "tokens"))
    print_parsers(bench, device, prototypes)
    script = Path(__file__).with_name("torch_baselines.py")
    libraries = peers.figures_of(named.torch_python, script, bench.scratch)
    print_matrices(bench, device, prototypes, libraries)
    print_ceilings(bench, device["ceilings"])
