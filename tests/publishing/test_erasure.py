import pyarrow as pa
import pytest
from pyarrow import parquet

from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.publishing.erasure import forget
from jobrec.publishing.revision import Revision
from jobrec.runner import begin_night, run_stage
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

ACCOUNT, COOKIE, OTHER = USERS[:3]


def links(*pairs):
    return [{"anonymous_id": cookie, "user_id": account} for cookie, account in pairs]


def lists_without(*users):
    return [row for row in as_tuples(personal_lists()) if row[0] not in users]


def test_a_user_and_their_linked_ids_leave_every_file(tmp_path):
    rejected = pa.table(
        {
            "user_id": [ACCOUNT, None, None, OTHER, OTHER],
            "content": [None, f"{COOKIE},job-01,view", f'{{"who":"{ACCOUNT}"}}', f"torn{ACCOUNT}job-07", f"{OTHER},,"],
        }
    )
    publish(tmp_path, day(-1), identities=links((COOKIE, ACCOUNT)))
    publish(tmp_path, rejected=rejected)
    output = publish(tmp_path, rejected=rejected, overrides=["keep.work=true"])
    output.parsed_files.mkdir(parents=True)
    (output.parsed_files / "file").write_text(ACCOUNT)
    assert len(files_holding(output, ACCOUNT)) > 5

    assert forget(output, [ACCOUNT]) == (2, 2, [])

    assert files_holding(output, ACCOUNT, COOKIE) == []
    assert lists_of(output) == lists_of(output, day(-1)) == lists_without(ACCOUNT, COOKIE)
    [kept] = Revision.read(output, pointer(output)["revision"]).paths(output, "rejected")
    assert parquet.read_table(kept)["user_id"].to_pylist() == [OTHER]
    assert sum(file["rows"] for file in pointer(output)["files"] if file["table"] == "recommendations") == 380


@pytest.mark.parametrize(
    ("known", "asked", "erased"),
    [
        ([(COOKIE, OTHER), (OTHER, ACCOUNT)], ACCOUNT, [ACCOUNT]),
        ([(COOKIE, ACCOUNT)], COOKIE, [ACCOUNT, COOKIE]),
        ([(COOKIE, ACCOUNT), (COOKIE, OTHER)], ACCOUNT, [ACCOUNT, COOKIE]),
        ([(COOKIE, ACCOUNT), (COOKIE, OTHER)], COOKIE, [COOKIE]),
    ],
)
def test_an_erasure_follows_links_but_not_through_a_shared_cookie(tmp_path, known, asked, erased):
    output = publish(tmp_path, identities=links(*known))

    forget(output, [asked])

    assert lists_of(output) == lists_without(*erased)


def test_a_link_made_since_the_last_night_is_followed(tmp_path):
    output = publish(tmp_path)
    (tmp_path / "board" / "identities.csv").write_text(f"anonymous_id,user_id\n{COOKIE},new-account\n")

    forget(output, ["new-account"])

    assert lists_of(output) == lists_without(COOKIE)
    assert files_holding(output, COOKIE, "new-account") == []


def test_a_running_night_publishes_without_the_user_and_leaves_no_trace(tmp_path):
    output = publish(tmp_path, day(-1))
    night = gated_night(tmp_path, overrides=["keep.work=true"], identities=links((COOKIE, ACCOUNT)))

    erasure = forget(output, [ACCOUNT])
    assert [attempt.run_date for attempt in erasure.running] == [night.date]
    run_stage(night, "publish")

    assert lists_of(output) == lists_without(ACCOUNT, COOKIE)
    assert files_holding(output, ACCOUNT, COOKIE) == []


def test_an_unknown_id_changes_nothing_served_but_is_kept_out_later(tmp_path):
    output = publish(tmp_path, day(-1), users=USERS[1:], events=[])
    before = output.current.read_bytes()

    assert forget(output, [ACCOUNT]) == (1, 0, [])
    assert output.current.read_bytes() == before
    assert lists_of(publish(tmp_path)) == lists_without(ACCOUNT)


def test_a_mistyped_folder_is_not_reported_as_clean(tmp_path):
    with pytest.raises(JobrecError, match="not an output folder"):
        forget(Output(tmp_path), [ACCOUNT])


def test_a_link_that_arrives_after_the_erasure_is_followed_by_the_next_night(tmp_path):
    output = publish(tmp_path, day(-1))
    forget(output, ["new-account"])
    links = f"anonymous_id,user_id\n{COOKIE},new-account\n{COOKIE},{OTHER}\n"
    (tmp_path / "board" / "identities.csv").write_text(links)

    run_stage(begin_night(tmp_path / "board", output.root, DAY), "extract")

    assert lists_of(output, day(-1)) == lists_without(COOKIE)
    assert files_holding(output, COOKIE) == []
