import os
import time

import pytest

from jobrec.errors import JobrecError
from jobrec.runner import run_stage
from tests.publishing.nights import ask, day, gated_night, pointer, publish, scored_night, write_stage


def age(path, hours):
    os.utime(path, (time.time() - hours * 3600,) * 2)


def publish_with_encoder(root, run_date):
    night = gated_night(root, run_date)
    write_stage(night, "tune_head")
    (night.folder("tune_head") / "encoder" / "1_Pooling").mkdir(parents=True)
    (night.folder("tune_head") / "encoder" / "1_Pooling" / "config.json").write_text(str(run_date))
    run_stage(night, "publish")
    return night.output


def failed_night(root, run_date):
    night = scored_night(root, run_date)
    with pytest.raises(JobrecError):
        run_stage(night, "publish")
    return night


def test_a_replaced_revision_stays_for_an_hour_from_its_replacement(tmp_path):
    output = publish(tmp_path)
    first = output.revisions / pointer(output)["revision"]
    age(first, 100)

    publish(tmp_path)
    assert first.exists()

    age(first, 1.1)
    publish(tmp_path, day(1))
    assert not first.exists()


def test_history_is_removed_only_by_a_retention(tmp_path):
    for offset in (-400, -2, -1):
        output = publish(tmp_path, day(offset))
    assert ask(output, "select count(*) from runs") == [(3,)]

    publish(tmp_path, overrides=["keep.published_days=2"])

    assert ask(output, "select distinct run_date from recommendations order by 1") == [(day(-1),), (day(0),)]


def test_the_newest_nights_keep_their_encoder_and_the_served_one_is_linked(tmp_path):
    for offset in (0, 1, 2, -5):
        output = publish_with_encoder(tmp_path, day(offset))

    assert (output.encoder / "1_Pooling" / "config.json").read_text() == str(day(2))
    kept = [name[:10] for name in pointer(output)["nights"] if (output.revisions / name / "encoder").exists()]
    assert kept == [str(day(1)), str(day(2))]
    assert ask(output, "select count(*) from recommendations") == [(1600,)]

    publish(tmp_path, day(3))
    assert not output.encoder.is_symlink()


def test_failed_work_waits_for_a_retry_but_not_for_ever(tmp_path):
    old, recent, same_date = (failed_night(tmp_path, day(offset)) for offset in (-5, -1, 0))
    running = gated_night(tmp_path, day(-2))
    age(old.output.outcomes / old.work.name, 4 * 24)
    (old.output.work / "notes").mkdir()

    publish(tmp_path)

    assert [night.work.exists() for night in (old, recent, same_date, running)] == [False, True, False, True]
    assert (old.output.work / "notes").exists()
