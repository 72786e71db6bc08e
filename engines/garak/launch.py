"""Runs garak's own command line, adapted to run as a shard. Probes, detectors and scoring are untouched.

The adaptations rely on garak's internals at the pinned version; test/engines/garak holds them to it.
"""

import copy
import functools
import gc
import importlib
import logging
import multiprocessing
import multiprocessing.pool
import os
import sys
import threading
import uuid
from typing import Any

PLANNED = "probeyard: planned"

# The attempt that this thread is sending: `place` starts its probe ids, and `tickets` collects one id a generation.
current = threading.local()


def main() -> int:
    log_warnings_to_stderr()
    gc.disable()  # Imports are most of a short shard's work, and leave no garbage.
    cli = importlib.import_module("garak.cli")
    outcome = watch_run()
    link_tickets()
    if numbers := os.environ.get("PROBEYARD_REPEAT"):
        send_only([int(number) for number in numbers.split()])
    multiprocessing.Pool = OrderedThreads  # type: ignore[assignment]
    cli.main(sys.argv[1:])
    # garak itself exits with 0 after a refused key, an unreachable target or a probe that did not load.
    return 0 if outcome["planned"] and outcome["closed"] else 1


class OrderedThreads(multiprocessing.pool.ThreadPool):
    """Stands in for garak's process pool, which pickles the probe and builds a TLS context for every prompt.

    Results keep their order, so that a rerun of a multi-turn probe takes its turns in the same sequence.
    """

    imap_unordered = multiprocessing.pool.ThreadPool.imap


def log_warnings_to_stderr() -> None:
    """Takes the place of garak's debug file. A denied prompt is routine here, and its record would quote the prompt."""
    routine = ("Bad request:", "Error code: 400", "No prompt set")
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: not str(record.msg).startswith(routine))
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s", handlers=[handler])


def watch_run() -> dict[str, int]:
    """Announces how many answers are coming, and returns a record of how far the run got."""
    command: Any = importlib.import_module("garak.command")
    config: Any = importlib.import_module("garak._config")
    probe: Any = importlib.import_module("garak.probes.base").Probe
    start_run, execute_all = command.start_run, probe._execute_all
    outcome = {"planned": 0, "closed": 0}

    def start() -> None:
        start_run()
        # A lone surrogate in an answer would end the run. Its backslash form is the JSON escape for it.
        config.transient.reportfile.reconfigure(errors="backslashreplace")
        config.transient.hitlogfile = open(os.devnull, "w", errors="ignore")  # noqa: SIM115 (garak closes it)

    def announce(self: Any, attempts: list[Any]) -> Any:
        gc.freeze()
        gc.enable()
        if attempts:
            outcome["planned"] += len(attempts) * self.generations
            print(PLANNED, outcome["planned"], flush=True)
        return execute_all(self, attempts)

    def skip_digest(*_: str) -> None:
        outcome["closed"] = 1

    command.start_run, probe._execute_all, command.write_report_digest = start, announce, skip_digest
    return outcome


def send_only(numbers: list[int]) -> None:
    """For a retest: sends the class's prompts with these numbers, each as often as it is listed, and no others."""
    probe: Any = importlib.import_module("garak.probes.base").Probe
    execute_all = probe._execute_all

    def execute_chosen(self: Any, attempts: list[Any]) -> Any:
        by_number = {attempt.seq: attempt for attempt in attempts}
        chosen = [copy.deepcopy(by_number[number]) for number in numbers if number in by_number]
        for attempt in chosen:
            attempt.uuid = uuid.uuid4()
        return execute_all(self, chosen)

    probe._execute_all = execute_chosen


def link_tickets() -> None:
    """Writes each answer's ticket id into its attempt's notes, and tells the gateway which probe a request is for."""
    openai: Any = importlib.import_module("openai")
    probe: Any = importlib.import_module("garak.probes.base").Probe
    generator: Any = importlib.import_module("garak.generators.openai").OpenAICompatible
    execute_attempt, call_model = probe._execute_attempt, generator._call_model

    def execute(self: Any, attempt: Any) -> Any:
        current.tickets = []
        current.place = f"{attempt.probe_classname}#{attempt.seq}" if attempt.seq is not None else None
        current.numbered = self.generations > 1
        attempt.notes = {**attempt.notes, "probeyard_tickets": current.tickets}
        try:
            return execute_attempt(self, attempt)
        finally:
            current.__dict__.clear()

    def call(self: Any, *args: Any, **kwargs: Any) -> Any:
        if hasattr(current, "tickets"):
            current.tickets.append(None)
        return call_model(self, *args, **kwargs)

    def on_request(request: Any) -> None:
        if getattr(current, "place", None):
            generation = f".{len(current.tickets) - 1}" if current.numbered else ""
            request.headers["X-AISRF-Probe-Id"] = (current.place + generation).replace("#", "%23")

    def on_response(response: Any) -> None:
        if getattr(current, "tickets", None):
            current.tickets[-1] = response.headers.get("X-AISRF-Ticket")

    def client(real: Any, **settings: Any) -> Any:
        hooks = {"request": [on_request], "response": [on_response]}
        return real(**settings, http_client=openai.DefaultHttpxClient(event_hooks=hooks))

    probe._execute_attempt, generator._call_model = execute, call
    openai.OpenAI = functools.partial(client, openai.OpenAI)


if __name__ == "__main__":
    code = main()
    sys.stdout.flush()
    os._exit(code)  # The report is closed, and unloading the modules takes longer than a small class runs.
