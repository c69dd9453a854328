"""What follows every commit. All of it can be done again, so a crash here loses nothing."""

from jobrec.layout import Output
from jobrec.progress import log
from jobrec.publishing.current import Current
from jobrec.publishing.pruning import prune_reports, prune_revisions
from jobrec.publishing.views import ViewsBlockedError, link_encoder, views_are_current, write_views


def follow_commit(output: Output, current: Current) -> None:
    link_encoder(output, current)
    prune_revisions(output, current)
    prune_reports(output, current)
    if not views_are_current(output):
        try:
            write_views(output)
        except ViewsBlockedError as error:
            log.warning("%s", error)
