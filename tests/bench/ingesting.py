"""The parts that time `submit` and `learn`, from a file to a durable result."""

import os
from pathlib import Path

import peers
import service
from rows import Bench
from service import Figures, duration

GIB = 1 << 30
CLUSTERCAT_TOKENS = 10_000_000
EXCHANGE = ("learn", "--recipe", "exchange")
CONTEXT = ("learn", "--recipe", "context")


def print_memory(bench: Bench, command: str, run: Figures) -> None:
    used, pairs = run["status"]["memory_used"], max(run["status"]["pairs"], 1)
    bench.measure(f"Device memory after {command}",
                  f"{used / GIB:.2f} GiB, {used / pairs:.1f} bytes a pair")
    bench.measure(f"Peak host memory of {command}", f"{run['peak'] / GIB:.2f} GiB")


def print_stages(bench: Bench, command: str, run: Figures) -> None:
    stages = run["reply"]["stages"].items()
    bench.measure(f"Stages of {command}",
                  ", ".join(f"{stage} {duration(seconds)}" for stage, seconds in stages))


def submit(bench: Bench) -> None:
    corpus, floor = bench.corpus, bench.reading_floor
    run = service.median_run(bench.runs, ("submit", "--tokenized", corpus))
    bench.time("`submit --tokenized`", run["seconds"], floor, "GloVe",
               peers.glove_seconds(bench.named.glove, corpus, bench.scratch))
    bench.time("`submit`, raw prose",
               service.median_run(bench.runs, ("submit", corpus))["seconds"], floor)

    status = run["status"]
    bench.measure("Machine", f"{status['device']}, {len(os.sched_getaffinity(0))} host cores")
    bench.measure("Corpus", ", ".join(f"{status[key]:,} {key}"
                                      for key in ("tokens", "sentences", "words", "pairs")))
    print_memory(bench, "`submit`", run)


def from_gzip(bench: Bench) -> None:
    packed = peers.gzipped(bench.corpus, bench.scratch)
    inflaters = peers.inflating_seconds(packed)
    bench.time("`submit --tokenized` from gzip",
               service.median_run(bench.runs, ("submit", "--tokenized", packed))["seconds"],
               min(inflaters.values()), "`gzip -d`", inflaters["gzip"])
    bench.measure("Inflating the corpus alone",
                  ", ".join(f"`{name}` {duration(time)}" for name, time in inflaters.items()))
    packed.unlink()


def split_off_a_hundredth(bench: Bench) -> tuple[Path, Path]:
    text = bench.corpus.read_bytes()
    cut = text.rfind(b"\n", 0, len(text) * 100 // 101) + 1
    most, rest = bench.scratch / "most.txt", bench.scratch / "rest.txt"
    most.write_bytes(memoryview(text)[:cut])
    rest.write_bytes(text[cut:])
    return most, rest


def learn_and_go_on(bench: Bench, learn: tuple[str, ...]) -> tuple[Figures, Figures]:
    command = f"`{' '.join(learn)}"
    whole = service.median_run(bench.runs, (*learn, "--tokenized", bench.corpus))
    bench.time(f"{command} FILE`", whole["seconds"], bench.reading_floor)
    most, rest = split_off_a_hundredth(bench)
    again = service.median_run(bench.runs, learn, before=[(*learn, "--tokenized", most),
                                                          ("submit", "--tokenized", rest)])
    bench.time(f"{command}` again after 1% more text", again["seconds"],
               service.socket_seconds(rest))
    return whole, again


def print_learning(bench: Bench, recipe: str, whole: Figures, again: Figures) -> None:
    print_memory(bench, f"`learn`, {recipe}", whole)
    print_stages(bench, f"`learn`, {recipe}", whole)
    print_stages(bench, f"`learn` again, {recipe}", again)


def exchange(bench: Bench) -> None:
    print_learning(bench, "exchange", *learn_and_go_on(bench, EXCHANGE))


def other_sizes(bench: Bench) -> None:
    floor, learn = bench.reading_floor, (*EXCHANGE, "--tokenized")
    many = service.median_run(bench.runs, (*learn, "--classes", 1000, bench.corpus))
    bench.time("`learn --recipe exchange FILE`, 1,000 classes", many["seconds"], floor)
    tight = service.median_run(bench.runs, (*learn, bench.corpus), config={"memory_budget": "8GiB"})
    bench.time("`learn --recipe exchange FILE` in an 8 GiB budget", tight["seconds"], floor)
    sample = bench.first_tokens(CLUSTERCAT_TOKENS)
    run = service.median_run(bench.runs, (*learn, sample))
    bench.time(f"`learn --recipe exchange FILE`, {run['status']['tokens'] / 1e6:.1f} M tokens",
               run["seconds"], service.socket_seconds(sample), "ClusterCat",
               peers.clustercat_seconds(bench.named.clustercat, sample, bench.scratch))


def print_training(bench: Bench, reply: Figures) -> None:
    if trainings := sum(bool(each["surprise"]) for each in reply["rounds"]):
        tokens = trainings * bench.network["steps_a_round"] * bench.network["step"]["places"]
        bench.time(f"Its context model's training, on {tokens / 1e6:.3g} M tokens",
                   reply["stages"]["context model"], None, "torch",
                   bench.torch_seconds("step", tokens))


def context(bench: Bench) -> None:
    whole, again = learn_and_go_on(bench, CONTEXT)
    tight = service.median_run(bench.runs, (*CONTEXT, "--tokenized", bench.corpus),
                               config={"memory_budget": "8GiB"})
    bench.time(f"`learn --recipe context FILE` in an 8 GiB budget: {len(tight['reply']['rounds'])} "
               f"of {len(whole['reply']['rounds'])} rounds", tight["seconds"], bench.reading_floor)
    print_training(bench, whole["reply"])
    print_learning(bench, "context", whole, again)


def large(bench: Bench) -> None:
    if corpus := bench.named.large_corpus:
        run = service.median_run(1, (*EXCHANGE, "--tokenized", corpus))
        size = f"{run['status']['tokens'] / 1e6:,.0f} M tokens"
        bench.time(f"`learn --recipe exchange FILE`, {size} (one run)", run["seconds"],
                   service.socket_seconds(corpus))
        print_memory(bench, f"`learn`, {size}", run)
        print_stages(bench, f"`learn`, {size}", run)


def on_the_cpu(bench: Bench) -> None:
    if corpus := bench.named.small_corpus:
        run = service.median_run(bench.runs, ("submit", "--tokenized", corpus),
                                 ("cluster", "--recipe", "exchange"), device="cpu")
        bench.time(f"On the CPU: `submit` and `cluster`, {run['status']['tokens'] / 1e6:.1f} M "
                   "tokens", run["seconds"], None, "ClusterCat",
                   peers.clustercat_seconds(bench.named.clustercat, corpus, bench.scratch))
