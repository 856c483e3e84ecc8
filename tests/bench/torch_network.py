"""Times the context model's network in torch, and prints the seconds of its two tasks as JSON.

Usage: torch_network.py NETWORK, the JSON that `bench-device --network` printed. It runs on the same
kind of device: in bfloat16 and as a CUDA graph on a GPU, and in floats on a CPU. The tasks are
easier than lgd's: words are random ids that start on the device, each is one row of the table and
not five, and sentences have no ends.
"""
import json
import sys
from collections.abc import Callable
from typing import Any

from torch_baselines import library, median_seconds

STEPS = 32
SCORED_AT_ONCE = {"cuda": 1 << 16, "cpu": 1 << 11}


class Network:
    def __init__(self, torch: Any, shape: dict[str, Any], device: str) -> None:
        layers, sides = torch.nn, shape["sides"]
        self.torch, self.shape, self.device = torch, shape, device
        self.reach = sides[0] // shape["width"] // 2
        self.table = layers.Embedding(shape["table_rows"], shape["width"]).to(device)
        stack = [layer for before, after in zip(sides, sides[1:])
                 for layer in (layers.Linear(before, after, bias=False), layers.ReLU())]
        self.layers = layers.Sequential(*stack[:-1]).to(device)

    def windows(self, count: int) -> Any:
        """Each row is a word's neighbours, and then the word."""
        return self.torch.randint(self.shape["table_rows"], (count, 2 * self.reach + 1),
                                  device=self.device)

    def surprises_and_groups(self, windows: Any) -> tuple[Any, Any]:
        width = self.shape["width"]
        outputs = self.layers(self.table(windows[:, :-1]).flatten(1))
        queries = outputs[:, :width]
        own = (queries * self.table(windows[:, -1])).sum(1)
        others = queries @ self.table.weight[:self.shape["candidates"]].T
        return others.logsumexp(1) - own, outputs[:, width:]

    def seconds(self, run: Callable[[], Any]) -> float:
        is_gpu = self.device == "cuda"
        return median_seconds(run, self.torch.cuda.synchronize if is_gpu else lambda: None)


def as_graph(torch: Any, step: Callable[[], None]) -> Callable[[], None]:
    """A step takes about a millisecond, so launching its kernels from Python would bound it."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


def step_seconds(network: Network) -> float:
    torch, is_gpu = network.torch, network.device == "cuda"
    windows = network.windows(network.shape["step"]["places"])
    groups = windows[:, -1] % (network.shape["sides"][-1] - network.shape["width"])
    adam = torch.optim.AdamW([network.table.weight, *network.layers.parameters()], fused=True,
                             capturable=is_gpu)

    def step() -> None:
        adam.zero_grad()
        with torch.autocast(network.device, torch.bfloat16, enabled=is_gpu, cache_enabled=False):
            surprises, scores = network.surprises_and_groups(windows)
            loss = surprises.mean() + torch.nn.functional.cross_entropy(scores, groups)
        loss.backward()
        adam.step()

    run = as_graph(torch, step) if is_gpu else step

    def steps() -> None:
        for _ in range(STEPS):
            run()

    return network.seconds(steps) / STEPS


def scoring_seconds(network: Network) -> float:
    torch = network.torch
    if network.device == "cuda":
        network.table.bfloat16()
        network.layers.bfloat16()
    parts = network.windows(network.shape["scoring"]["places"]).split(
        SCORED_AT_ONCE[network.device])
    with torch.inference_mode():
        return network.seconds(
            lambda: torch.cat([network.surprises_and_groups(part)[0] for part in parts]).cpu())


def main() -> None:
    torch, shape = library("torch"), json.loads(sys.argv[1])
    device = "cuda" if shape["is_gpu"] else "cpu"
    if not torch or (shape["is_gpu"] and not torch.cuda.is_available()):
        print("{}")
        return
    print(json.dumps({"step": step_seconds(Network(torch, shape, device)),
                      "scoring": scoring_seconds(Network(torch, shape, device))}))


if __name__ == "__main__":
    main()
