"""Times the network of `score` in torch, and prints the seconds as JSON: none without a GPU.

Usage: torch_scoring.py TEXT. It has the largest shape of daemon/learn/context/plan.c, and runs
twice for each word and each sentence's end, as `score` does. The task is easier than lgd's: words
are random ids that start on the GPU, each is one row of the table, and no text is read or written.
"""
import json
import sys
from pathlib import Path
from typing import Any

from torch_baselines import library, median_seconds

REACH, WIDTH, HIDDEN, GROUPS, CANDIDATES, TABLE_ROWS = 6, 128, 512, 64, 1024, 32768
BATCH = 1 << 16


def scoring_seconds(torch: Any, places: int) -> float:
    layers = torch.nn
    table = layers.Embedding(TABLE_ROWS, WIDTH).cuda().bfloat16()
    network = layers.Sequential(
        layers.Linear(2 * REACH * WIDTH, HIDDEN, bias=False), layers.ReLU(),
        layers.Linear(HIDDEN, HIDDEN, bias=False), layers.ReLU(),
        layers.Linear(HIDDEN, WIDTH + GROUPS, bias=False)).cuda().bfloat16()
    words = torch.randint(TABLE_ROWS, (places + 2 * REACH,), device="cuda")
    around = torch.tensor([*range(REACH), *range(REACH + 1, 2 * REACH + 1)], device="cuda")

    def surprises(windows: Any, hides_right: bool) -> Any:
        inputs = table(windows[:, around])
        if hides_right:
            inputs[:, REACH:] = 0
        queries = network(inputs.flatten(1))[:, :WIDTH]
        own = (queries * table(windows[:, REACH])).sum(1)
        return (queries @ table.weight[:CANDIDATES].T).logsumexp(1) - own

    def score() -> Any:
        return torch.cat([surprises(windows, True) + surprises(windows, False)
                          for windows in words.unfold(0, 2 * REACH + 1, 1).split(BATCH)]).cpu()

    with torch.inference_mode():
        return median_seconds(score, torch.cuda.synchronize)


def main() -> None:
    torch = library("torch")
    if not torch or not torch.cuda.is_available():
        print("{}")
        return
    with Path(sys.argv[1]).open("rb") as lines:
        places = sum(len(line.split()) + 1 for line in lines)
    print(json.dumps({"seconds": scoring_seconds(torch, places)}))


if __name__ == "__main__":
    main()
