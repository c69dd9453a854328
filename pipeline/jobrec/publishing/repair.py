"""Puts right what can be rebuilt: current.json, the views and the encoder's link."""

from contextlib import suppress
from pathlib import Path

from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.progress import log
from jobrec.publishing.current import Current, DamagedPointerError, commit, locked, require_current
from jobrec.publishing.pruning import replaced_revisions
from jobrec.publishing.revision import MANIFEST, Revision, date_of
from jobrec.publishing.views import link_encoder, write_views


def repair(output: Output) -> Current:
    with locked(output):
        try:
            before = require_current(output)
        except DamagedPointerError:
            before = None
        names = before.history.values() if before else _oldest_first(output)
        history = {date_of(name): name for name in names if _is_usable(output, name, trimmed=False)}
        if not history:
            raise JobrecError(f"{output.revisions} holds no whole night. Restore it, or move it away and run a night.")
        if before and before.run_date in history and _is_usable(output, before.served):
            current = Current(history, before.served, before.held)
        else:
            current = Current(history, history[max(history)])
        if current != before:
            for day in sorted(before.history.keys() - history.keys()) if before else ():
                log.warning("%s has lost files and is no longer published. Run that date again.", day)
            commit(output, before, current)
        link_encoder(output, current)
        write_views(output)
    return current


def _oldest_first(output: Output) -> list[str]:
    manifests = (output.revisions / name / MANIFEST for name in replaced_revisions(output, None))
    return [file.parent.name for file in sorted(filter(Path.exists, manifests), key=lambda file: file.stat().st_mtime)]


def _is_usable(output: Output, name: str, *, trimmed: bool = True) -> bool:
    with suppress(JobrecError):
        revision = Revision.read(output, name)
        return revision.is_whole(output) and (trimmed or not revision.trimmed)
    return False
