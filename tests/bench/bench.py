"""Times every stage on a tokenized corpus, beside its floor and its baseline, as Markdown."""

import argparse
import os
import tempfile
from pathlib import Path

import peers
import service
import waiting
from harness import BUILD
from peers import Figures
from service import duration

GIB = 1 << 30
CLUSTERCAT_TOKENS = 10_000_000


def print_head(*titles: str) -> None:
    print("\n| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|", flush=True)


def print_row(stage: str, seconds: float, floor: float | None = None, peer: str = "",
              peer_seconds: float | None = None, rate: tuple[float, str] | None = None) -> None:
    """`rate` is how many things the stage took, and their name."""
    time = duration(seconds) + (f", {rate[0] / seconds / 1e6:,.4g} M {rate[1]}/s" if rate else "")
    baseline = peer and f"{peer}: {duration(peer_seconds) if peer_seconds else 'missing'}"
    ratio = f"{peer_seconds / seconds:,.1f}x" if peer_seconds else ""
    print(f"| {stage} | {time} | {duration(floor) if floor else ''} | {baseline} | {ratio} |",
          flush=True)


def first_tokens(corpus: Path, target: Path, wanted: int) -> Path:
    with corpus.open("rb") as lines, target.open("wb") as output:
        while wanted > 0 and (line := lines.readline()):
            output.write(line)
            wanted -= len(line.split())
    return target


def learning(corpus: Path, *flags: object) -> tuple[object, ...]:
    return ("learn", "--tokenized", *flags, corpus)


def print_commands(options: argparse.Namespace, scratch: Path, device: Figures) -> Figures:
    """Returns the runs that later tables draw on."""
    corpus, runs = options.corpus, options.runs
    submit = service.median_run(runs, ("submit", "--tokenized", corpus))
    status = submit["status"]
    print(f"{status['device']}, {len(os.sched_getaffinity(0))} host cores. "
          f"{status['tokens']:,} tokens, {status['sentences']:,} sentences, "
          f"{status['words']:,} words, {status['pairs']:,} pairs.")
    print_head("Stage", "Median", "Floor", "Baseline", "Faster by")
    floor = service.socket_seconds(corpus)
    print_row("`submit --tokenized`", submit["seconds"], floor, "GloVe",
              peers.glove_seconds(options.glove, corpus, scratch))
    print_row("`submit`, raw prose", service.median_run(runs, ("submit", corpus))["seconds"], floor)

    floor += device["planar"]["floor"]
    learn = service.median_run(runs, learning(corpus))
    print_row("`learn FILE`, 50 classes", learn["seconds"], floor)
    many = service.median_run(runs, learning(corpus, "--classes", 1000))
    print_row("`learn FILE`, 1,000 classes", many["seconds"], floor)
    tight = service.median_run(runs, learning(corpus), config={"memory_budget": "8GiB"})
    print_row("`learn FILE` in an 8 GiB budget", tight["seconds"], floor)

    part = first_tokens(corpus, scratch / "part.txt", CLUSTERCAT_TOKENS)
    run = service.median_run(runs, learning(part))
    print_row(f"`learn FILE`, {run['status']['tokens'] / 1e6:.1f} M tokens", run["seconds"],
              floor * run["status"]["tokens"] / status["tokens"], "ClusterCat",
              peers.clustercat_seconds(options.clustercat, part, scratch))
    return {"submit": submit, "learn": learn, "floor": floor}


def print_other_corpora(options: argparse.Namespace, scratch: Path, runs: Figures) -> None:
    if options.large_corpus:
        run = service.median_run(1, learning(options.large_corpus))
        size = run["status"]["tokens"] / runs["learn"]["status"]["tokens"]
        print_row(f"`learn FILE`, {size:.1f} times the tokens, in "
                  f"{run['seconds'] / runs['learn']['seconds']:.1f} times as long (one run)",
                  run["seconds"], runs["floor"] * size)
    if options.small_corpus:
        run = service.median_run(options.runs, ("submit", "--tokenized", options.small_corpus),
                                 ("cluster",), device="cpu")
        print_row(f"On the CPU: `submit` and `cluster`, {run['status']['tokens'] / 1e6:.1f} M "
                  "tokens", run["seconds"], None, "ClusterCat",
                  peers.clustercat_seconds(options.clustercat, options.small_corpus, scratch))


def print_parsers(device: Figures, seeds: Figures) -> None:
    for parser, stage, peer in (("mst", "MST, all lengths", "seed, up to 32 words"),
                                ("planar", "Planar parse, all lengths", ""),
                                ("tmfg", "Sentence TMFG, up to 17 words", "seed")):
        row = device[parser]
        print_row(stage, row["seconds"], row["floor"], peer,
                  row["sentences"] / seeds[parser] if parser in seeds else None,
                  (row["sentences"], "sentences"))


def print_matrices(device: Figures, seeds: Figures, libraries: Figures) -> None:
    def best(task: str) -> float | None:
        times = [figures.get(task) for figures in libraries.values() if isinstance(figures, dict)]
        return min((time for time in times if isinstance(time, float)), default=None)

    words = f"{device['bitset_words']:,}"
    # The libraries' bit matrix has one size only.
    is_full_size = (device["bitset_words"], device["bitset_documents"]) == (10000, 1000000)
    tasks = (
        ("cosine", "Cosine, 2,048 x 4,096", "bytes", "seed", seeds.get("cosine")),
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
            print_row(f"{stage} ({path})", row["seconds"], floor, peer, peer_seconds)


def print_kernels(options: argparse.Namespace, scratch: Path, device: Figures, tokens: int) -> None:
    seeds = peers.figures_of(options.seeds, options.corpus)
    rate = peers.figures_of(options.atomspace_gpu, options.corpus).get("counting")
    counting = device["counting"]
    print_row("Counting kernel, into an empty table", counting["seconds"],
              counting["bytes"] / device["ceilings"]["bytes"], "atomspace-gpu",
              tokens / rate if rate else None, (tokens, "tokens"))
    print_parsers(device, seeds)
    script = Path(__file__).with_name("torch_baselines.py")
    print_matrices(device, seeds, peers.figures_of(options.torch_python, script, scratch))


def print_measures(runs: Figures, serving: Figures, ceilings: Figures) -> None:
    print_head("Measure", "Value")
    for title, key in (("at rest", "at_rest"), ("during `learn`", "learning")):
        times = serving[key]
        print(f"| Single-word query {title}: median, 99th percentile, longest | " + ", ".join(
            duration(times[place]) for place in (len(times) // 2, len(times) * 99 // 100, -1)), "|")
    for command in ("submit", "learn"):
        status = runs[command]["status"]
        print(f"| Device memory after `{command}` | {status['memory_used'] / GIB:.2f} GiB, "
              f"{status['memory_used'] / max(status['pairs'], 1):.1f} bytes a pair |")
    print(f"| Peak host memory of `learn FILE` | {runs['learn']['peak'] / GIB:.2f} GiB |")
    stages = runs["learn"]["reply"]["stages"]
    print("| Stages of `learn` |",
          ", ".join(f"{stage} {duration(seconds)}" for stage, seconds in stages.items()), "|")
    print(f"| Ceiling: device copy | {ceilings['bytes'] / 1e9:,.0f} GB/s |")
    for path in filter(ceilings.__contains__, ("tensor", "portable")):
        print(f"| Ceiling: {path} multiply-adds of bytes, of bits | "
              f"{ceilings[path]['bytes'] / 1e12:,.4g} T/s, "
              f"{ceilings[path]['bits'] / 1e12:,.4g} T/s |")


def existing_path(name: str) -> Path | None:
    """A baseline that is not there counts as not named, and prints as missing."""
    return Path(name).absolute() if Path(name).exists() else None


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="See tests/bench/README.md.")
    parser.add_argument("--runs", type=int, default=3)
    for name in ("corpus", "--large-corpus", "--small-corpus"):
        parser.add_argument(name, type=lambda text: existing_path(text) or
                            parser.error(f"there is no file {text}"))
    for name in ("glove", "clustercat", "seeds", "atomspace-gpu", "torch-python"):
        parser.add_argument(f"--{name}", type=existing_path)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="lgd-bench-") as directory:
        scratch = Path(directory)
        device = peers.figures_of(BUILD / "bench-device", options.corpus, scratch)
        runs = print_commands(options, scratch, device)
        print_other_corpora(options, scratch, runs)
        serving = service.serving_figures(options.corpus, options.runs)
        print_row("Restart to first answer", serving["restart"])
        print_row(f"`graph` of {serving['graph_nodes']:,} words (one run)", serving["graph"])
        print_kernels(options, scratch, device, runs["submit"]["status"]["tokens"])
        print_measures(runs, serving, device["ceilings"])
        for title, value in waiting.rows(options.corpus):
            print(f"| {title} | {value} |", flush=True)


if __name__ == "__main__":
    main()
