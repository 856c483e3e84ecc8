"""Background learning: when it runs, and what it leaves alone."""

from harness import eventually
from sample import batch, run_job, sentences

SOON = {"background_tokens": 500, "background_delay_seconds": 0}
BACKGROUND = {"background_learning": True, **SOON}


def background_jobs(daemon):
    return [(job["model"], job["state"]) for job in daemon.call("jobs")["jobs"]
            if job["background"]]


def await_learning_of_a_new_model(daemon, name):
    """Models are served in the order in which they fell due, so any that was due has been."""
    daemon.call("background", {"mode": "on"}, name)
    daemon.call("submit", batch(sentences(100)), name)
    eventually(lambda: (name, "done") in background_jobs(daemon))


def test_it_repeats_the_last_learn_after_a_restart(start_daemon):
    daemon = start_daemon()
    daemon.call("submit", batch(sentences(200)))
    run_job(daemon, "learn", {"classes": 3})
    daemon.call("submit", batch(sentences(100, seed=1)))
    daemon.call("submit", batch(sentences(99)), "small")
    daemon.kill()
    daemon.configure(BACKGROUND)
    daemon.start()
    eventually(lambda: background_jobs(daemon) == [("default", "done")])
    status = daemon.call("status")
    assert (status["unlearned_tokens"], status["classes"]) == (0, 3)
    assert daemon.call("grammars")["grammars"][-1]["background"]
    assert daemon.call("status", model="small")["classes"] == 0


def test_it_is_switched_a_model_and_runs_beside_new_text(start_daemon):
    daemon = start_daemon(SOON)
    daemon.call("submit", batch(sentences(100)), "left")
    daemon.lgctl()("background", "on")
    daemon.kill()
    daemon.start().call("submit", batch(sentences(20000)))
    eventually(lambda: daemon.call("submit", batch("a cat\n"))
               and ("default", "done") in background_jobs(daemon))
    assert background_jobs(daemon)[0] == ("default", "done")
    assert {row["model"]: (row["background"], row["classes"] > 0)
            for row in daemon.call("models")["models"]} == {
        "default": ("on", True), "left": ("off", False)}


def test_it_leaves_a_users_classes_alone_until_it_is_told(start_daemon):
    daemon = start_daemon(BACKGROUND)
    lgctl = daemon.lgctl()
    lgctl("background", "off")
    lgctl.submit(sentences(200))
    given = lgctl("substitute", "-", input="the\tDET\na\tDET\n")["grammar"]
    assert "--replace-classes" in lgctl.run("background", "default").stderr
    daemon.kill()
    await_learning_of_a_new_model(daemon.start(), "other")
    assert (lgctl("status")["background"], lgctl("status")["grammar"]) == ("held", given)

    lgctl("background", "on", "--replace-classes")
    eventually(lambda: ("default", "done") in background_jobs(daemon))
    assert lgctl("class", "cat")["class"]


def test_it_does_not_redo_what_was_undone_until_enough_new_text_has_come(start_daemon):
    daemon = start_daemon(BACKGROUND)
    await_learning_of_a_new_model(daemon, "default")
    daemon.call("undo")
    daemon.call("submit", batch("a cat\n"))
    daemon.kill()
    await_learning_of_a_new_model(daemon.start(), "other")
    assert daemon.call("status")["classes"] == 0
    await_learning_of_a_new_model(daemon, "default")


def test_a_failed_job_waits_for_new_text(start_daemon):
    daemon = start_daemon(BACKGROUND)
    daemon.call("submit", batch("same\n" * 500), "dull")
    await_learning_of_a_new_model(daemon, "lively")
    assert background_jobs(daemon) == [("dull", "failed"), ("lively", "done")]
