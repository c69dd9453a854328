"""A crash or a full disk at each step that changes the output folder."""

import errno
import itertools
import os
import shutil

import pytest

from jobrec.errors import UnavailableError
from jobrec.publishing.erasure import forget
from jobrec.publishing.status import status
from jobrec.runner import is_finished, run_stage
from tests.publishing.nights import (
    DAY,
    USERS,
    as_tuples,
    day,
    files_holding,
    gated_night,
    lists_of,
    personal_lists,
    pointer,
    publish,
)

OLD, NEW = as_tuples(personal_lists(0)), as_tuples(personal_lists(1))


def crashes(output, action):
    """Put the folder in each state that a kill during the action could leave, before and after each rename."""
    states = []

    def copy():
        states.append(shutil.copytree(output.root, output.root.with_name(f"state{len(states)}"), symlinks=True))

    def watched(call):
        return lambda *arguments: (copy(), call(*arguments), copy())

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(os, name, watched(getattr(os, name)))
        action()
    assert len(states) > 10
    for state in states:
        shutil.rmtree(output.root)
        state.rename(output.root)
        yield


@pytest.mark.parametrize("first_night", [True, False])
def test_a_kill_during_publishing_leaves_a_whole_night_and_a_retry_ends_well(tmp_path, first_night):
    if not first_night:
        publish(tmp_path)
    night = gated_night(tmp_path, lists=personal_lists(1))
    output, committed = night.output, []

    for _ in crashes(output, lambda: run_stage(night, "publish")):
        if output.database.exists():
            assert lists_of(output) in ([NEW] if first_night else [OLD, NEW])
            committed.append(lists_of(output) == NEW)
        if output.current.exists():
            assert all((output.root / file["path"]).exists() for file in pointer(output)["files"])

        if not is_finished(output.root, DAY, night.run):
            run_stage(night, "publish")
        assert lists_of(output) == NEW
        assert status(output, 1e9)["ok"]
    assert committed == sorted(committed)
    assert set(committed) == ({True} if first_night else {False, True})


def test_an_erasure_that_was_killed_can_be_done_again(tmp_path):
    links = [{"anonymous_id": USERS[1], "user_id": USERS[0]}]
    publish(tmp_path, day(-1), identities=links)
    output = publish(tmp_path, identities=links)
    clean = [row for row in OLD if row[0] not in USERS[:2]]

    for _ in itertools.islice(crashes(output, lambda: forget(output, USERS[:1])), 1, None, 2):
        assert lists_of(output) in (OLD, clean)
        forget(output, USERS[:1])
        assert lists_of(output) == clean
        assert files_holding(output, *USERS[:2]) == []


def test_a_full_disk_during_publishing_says_so_and_serves_a_whole_night(tmp_path, monkeypatch):
    output = publish(tmp_path)
    night = gated_night(tmp_path, lists=personal_lists(1))
    writes_left = 0

    def fsync(descriptor):
        nonlocal writes_left
        writes_left -= 1
        if writes_left < 0:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    for room in itertools.count():
        writes_left = room
        with pytest.raises(UnavailableError, match=r"disk of .* is full"):
            run_stage(night, "publish")
        if lists_of(output) != OLD:
            break
    monkeypatch.undo()

    assert room > 10
    assert lists_of(output) == NEW
    run_stage(night, "publish")
    assert status(output, 1e9)["ok"]
