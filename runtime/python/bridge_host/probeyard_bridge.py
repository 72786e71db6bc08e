"""The Python side of runtime/python/bridge.ts.

A script defines `METHODS`, a dict of functions that take a call's parameters as keyword arguments and return a JSON
value. Coroutine functions share one event loop; plain functions run in threads. While it serves a call, a method
reaches that call's handlers in Node through `call_host`, or through `call_host_blocking` from a thread.
"""

import asyncio
import inspect
import itertools
import json
import os
import runpy
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

Methods = dict[str, Callable[..., Any]]


class BadInput(Exception):
    """The caller's mistake. Its message is fit to show, and no traceback is logged."""


async def call_host(method: str, **params: Any) -> Any:
    return await asyncio.wrap_future(_current.get().ask(method, params))


def call_host_blocking(method: str, **params: Any) -> Any:
    return _current.get().ask(method, params).result()


def main() -> None:
    # The channel moves to private descriptors before the script loads, so that neither `print` nor native code nor
    # a child process can write into it or read from it.
    channel = _Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.argv = sys.argv[1:]
    sys.path.insert(0, str(Path(sys.argv[0]).parent))
    asyncio.run(channel.serve(runpy.run_path(sys.argv[0])["METHODS"]))


@dataclass
class _Call:
    id: int
    channel: "_Channel"
    task: "asyncio.Task[None] | None" = None
    cancelled: bool = False
    waiting: dict[int, "Future[Any]"] = field(default_factory=dict)

    def ask(self, method: str, params: dict[str, Any]) -> "Future[Any]":
        callback = next(self.channel.callback_ids)
        reply = self.waiting[callback] = Future[Any]()
        if self.cancelled:
            raise CancelledError
        self.channel.send(type="callback", id=self.id, callback=callback, method=method, params=params)
        return reply

    def cancel(self) -> None:
        self.cancelled = True
        for reply in list(self.waiting.values()):
            reply.cancel()
        if self.task:
            self.task.cancel()


_current: ContextVar[_Call] = ContextVar("call")


class _Channel:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self.callback_ids = itertools.count(1)
        self._incoming = incoming
        self._outgoing = outgoing
        self._writing = threading.Lock()
        self._calls: dict[int, _Call] = {}

    def send(self, **message: Any) -> None:
        # ASCII escapes carry NUL, line separators and lone surrogates unchanged.
        line = json.dumps(message, allow_nan=False).encode("ascii") + b"\n"
        with self._writing:
            self._outgoing.write(line)
            self._outgoing.flush()

    async def serve(self, methods: Methods) -> None:
        loop = asyncio.get_running_loop()

        def read() -> None:
            for line in self._incoming:
                loop.call_soon_threadsafe(self._receive, methods, json.loads(line))
            os._exit(0)

        threading.Thread(target=read, daemon=True).start()
        await asyncio.Event().wait()

    def _receive(self, methods: Methods, message: dict[str, Any]) -> None:
        if message["type"] == "call":
            started = self._calls[message["id"]] = _Call(message["id"], self)
            started.task = asyncio.create_task(self._answer(started, methods, message))
            started.task.add_done_callback(lambda _: self._calls.pop(started.id))
        elif call := self._calls.get(message["id"]):
            if message["type"] == "cancel":
                call.cancel()
            elif (reply := call.waiting.pop(message["callback"])).set_running_or_notify_cancel():
                reply.set_result(message["result"])

    async def _answer(self, call: _Call, methods: Methods, message: dict[str, Any]) -> None:
        _current.set(call)
        try:
            method, params = methods[message["method"]], message["params"]
            running = method(**params) if inspect.iscoroutinefunction(method) else asyncio.to_thread(method, **params)
            self.send(type="result", id=call.id, result=await running)
        except Exception as error:
            if not isinstance(error, BadInput):
                traceback.print_exc()
            self.send(type="error", id=call.id, kind=type(error).__name__, message=str(error) or repr(error))
