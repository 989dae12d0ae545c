"""Heavy work in a process of its own."""

import asyncio
import os
import pickle
from functools import partial
from pathlib import Path

import pytest

from gesilab.design.editing.validation import InvalidSettings, validated
from gesilab.errors import Problems, Refusal
from gesilab.services import offload


def test_a_call_gives_the_result_or_the_error_of_a_low_priority_process(tmp_path):
    assert offload.call(os.getpid) != os.getpid()
    assert offload.call(os.nice, 0) == min(os.nice(0) + 10, 19)
    with pytest.raises(FileNotFoundError):
        offload.call(Path.read_bytes, tmp_path / "absent")
    with pytest.raises(Problems) as refused:
        offload.call(validated, {"seed": -1})
    assert [each.split(":")[0] for each in refused.value.problems] == ["`name`", "`seed`"]
    with pytest.raises(Refusal, match="The work was stopped"):
        offload.call(os._exit, 1)


def test_a_stream_gives_every_piece_and_fails_if_it_is_cut_short():
    async def collected(produce):
        return [piece async for piece in await offload.stream(asyncio.Semaphore(), produce)]

    assert asyncio.run(collected(partial(list, [b"a", b"", b"b"]))) == [b"a", b"b"]
    with pytest.raises(EOFError):
        asyncio.run(collected(partial(os._exit, 1)))


def test_a_refusal_crosses_between_processes_whole():
    copy = pickle.loads(pickle.dumps(refusal := InvalidSettings({"seed": "too low"})))
    assert (type(copy), str(copy), vars(copy)) == (InvalidSettings, str(refusal), vars(refusal))
