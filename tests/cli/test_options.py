from typer.testing import CliRunner

from jobrec.cli import app
from tests.planted import ago, event, lists
from tests.serving.cases import published


def test_ids_that_are_negative_numbers_are_not_taken_for_options(tmp_path):
    jobs = [{"job_id": f"-{number}"} for number in range(1, 6)]
    events = [event("-70", "-1", ago(1)), event("-71", "-1", ago(1)), event("-71", "-2", ago(1))]
    night = published(tmp_path, {"jobs": jobs, "events": events}, {"signals": ["covisits"], "keep.work": True})

    def jobrec(*arguments):
        return CliRunner().invoke(app, [*arguments, "--output", str(night.output.root)], catch_exceptions=False).stdout

    assert "at rank 1 of" in jobrec("explain", "-70", lists(night)["-70"][0])
    assert jobrec("recommend", "-k", "1", "-1").splitlines()[1].startswith("1,-2,")
    assert "held any of them: 1" in jobrec("forget", "-70")
