"""A store with a flipped bit gives the same model, or says that it is damaged."""

import random

from faults import FULL, SEED, report
from harness import RequestError
from sample import LEARN, batch, figures, run_job, sentences

COPIES = 100


def state(daemon, model):
    return figures(daemon, model), daemon.call("classes", model=model)["classes"]


def is_refused(daemon, model, expected):
    try:
        assert state(daemon, model) == expected, model
    except RequestError as error:
        assert error.code in ("store", "version") and "its file is untouched" in error.message
        return True
    return False


def test_a_flipped_bit_never_gives_another_model(start_daemon, capsys):
    daemon, chance = start_daemon({"log_level": "error"}), random.Random(SEED)
    for seed in range(5):
        daemon.call("submit", batch(sentences(20, seed)), id=str(seed))
    run_job(daemon, "learn", LEARN)
    expected = state(daemon, "default")
    daemon.stop()
    whole = (daemon.state / "models/default.sqlite").read_bytes()
    # Most of the file is empty or grammar, so the pages' headers and ends get their own share.
    page = int.from_bytes(whole[16:18], "big")
    used = [at for at, byte in enumerate(whole) if byte]
    regions = [used, [at for at in range(len(whole)) if at % page < 20],
               [at for at in used if at % page > page - 1000 or at < 120]]

    refused, restarts = 0, 20 if FULL else 1
    for _ in range(restarts):
        for path in daemon.state.glob("models/*"):
            path.unlink()
        flips = {(chance.choice(chance.choice(regions)), chance.randrange(8))
                 for _ in range(COPIES)}
        for at, bit in flips:
            damaged = bytearray(whole)
            damaged[at] ^= 1 << bit
            (daemon.state / f"models/byte{at}-bit{bit}.sqlite").write_bytes(damaged)
        daemon.start()
        refused += sum(is_refused(daemon, f"byte{at}-bit{bit}", expected) for at, bit in flips)
        daemon.stop()
    assert refused > 0
    report(capsys, f"{COPIES * restarts} flipped bits: {refused} refused, the others harmless")
