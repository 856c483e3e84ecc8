"""Crowds of clients, and long runs of requests."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from faults import FULL, memory_figure, report, skip_if_sanitized
from harness import PATIENCE, eventually, request
from sample import batch, figures, in_flight, sentences

QUEUE = 8


def gauge(daemon, name):
    lines = daemon.call("metrics")["text"].splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


def test_two_hundred_clients_hear_busy_try_again_and_give_exact_totals(start_daemon, capsys):
    daemon = start_daemon({"max_queue": QUEUE})
    texts = [[sentences(5, 100 * client + turn) for turn in range(20 if FULL else 1)]
             for client in range(200)]
    wires = [daemon.wire() for _ in texts]

    def work(wire, own):
        """Without ids, so that a batch that was both refused and counted would show."""
        with wire:
            for text in own:
                while not (reply := wire.exchange(request("submit", batch(text))))["ok"]:
                    assert reply["error"]["code"] == "busy"
                    time.sleep(0.1)

    with ThreadPoolExecutor(len(wires)) as pool:
        workers = [pool.submit(work, *each) for each in zip(wires, texts)]
        longest = 0
        while not all(worker.done() for worker in workers):
            longest = max(longest, gauge(daemon, "lgd_waiting_changes"))
            time.sleep(0.01)
    assert [worker.result() for worker in workers] == [None] * 200
    daemon.call("submit", batch("".join(map("".join, texts))), "alone")
    assert figures(daemon) == figures(daemon, "alone")
    busy = gauge(daemon, 'lgd_requests_total{method="submit",outcome="busy"}')
    assert busy > 0 and longest <= QUEUE
    report(capsys, f"200 clients, {sum(map(len, texts))} batches: {busy:.0f} busy replies, at most "
                   f"{longest:.0f} waiting")


def test_a_crowd_of_lgctl_rides_out_a_short_queue(start_daemon, tmp_path):
    daemon = start_daemon({"max_queue": 2})
    files = [tmp_path / f"{client}.txt" for client in range(200 if FULL else 20)]
    for seed, file in enumerate(files):
        file.write_text(sentences(50, seed))
    lgctl = daemon.lgctl()
    crowd = [subprocess.Popen(lgctl.command("--retry", PATIENCE, "submit", "--tokenized", file),
                              stdout=subprocess.DEVNULL) for file in files]
    assert [client.wait(PATIENCE) for client in crowd] == [0] * len(files)
    daemon.call("submit", batch("".join(file.read_text() for file in files)), "alone")
    assert figures(daemon) == figures(daemon, "alone")


def hundred_requests(turn):
    """Of every kind, and such that the daemon holds what it did before. The last 49 must fail."""
    dear = [request("parse", batch(f"the cat saw word{turn}\n")), request("vocab"),
            request("sections", {"word": "cat"}), request("describe" if turn % 10 else "jobs"),
            request("cluster", model=f"none{turn}", id=f"job {turn}"),
            request("submit", batch(sentences(2, turn)), "scratch", f"batch {turn}"),
            request("drop", model="scratch") if turn % 10 == 9 else request("devices"),
            request("metrics"), request("models")]
    cheap = [request("status"), request("models"), request("pieces", {"source": f"s{turn}"}),
             request("pair", {"left": "the", "right": "cat"}), request("create"),
             request("submit", batch(sentences(100)), id="first")]
    mistakes = [b"\xc1", request("dance"), request("status", model=f"none{turn}"),
                request("pair", {"left": 1}), request("sections", {"word": f"word{turn}"}),
                request("submit", {"text": b"\xff"}), request("wait", {"job": 2**50})]
    return dear + 7 * cheap + 7 * mistakes


def send_hundreds(daemon, turns):
    for turn in turns:
        with daemon.wire() as wire:
            for body in hundred_requests(turn):
                wire.send(body)
            replies = sorted(wire.receive_tagged() for _ in range(100))
        assert [reply["ok"] for _, reply in replies] == [True] * 51 + [False] * 49


def test_memory_does_not_grow_with_the_requests(start_daemon, capsys):
    daemon = start_daemon({"log_level": "error"})
    skip_if_sanitized(daemon)
    daemon.call("submit", batch(sentences(100)), id="first")

    def measure():
        """The daemon gives free memory back after a quiet model's checkpoint."""
        daemon.call("submit", batch("a cat\n"))
        log = daemon.state / "models/default.sqlite-wal"
        eventually(lambda: log.stat().st_size == 0)
        time.sleep(0.2)
        return (memory_figure(daemon, "RssAnon"), daemon.call("status")["memory_used"],
                len(os.listdir(f"/proc/{daemon.process.pid}/fd")))

    # The list of ended jobs fills up first.
    for _ in range(10):
        replies = in_flight(daemon, [("cluster", None, "none")] * 100)
        daemon.wait(replies[-1]["result"]["job"])
    warming, turns = (100, 1000) if FULL else (10, 20)
    send_hundreds(daemon, range(warming))
    host, device, files = measure()
    send_hundreds(daemon, range(warming, warming + turns))
    host_after, device_after, files_after = measure()
    report(capsys, f"{100 * turns} requests: host memory {host >> 10} to {host_after >> 10} KiB, "
                   f"device memory {device} to {device_after} B, files {files} to {files_after}")
    assert host_after < host + (2 << 20)
    assert device_after <= device + 4096 and files_after <= files + 2
