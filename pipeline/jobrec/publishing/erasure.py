"""Removes people from every file under the output folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.ledger import Ledger
from jobrec.progress import log
from jobrec.publishing.board_now import find_board, read_table
from jobrec.publishing.current import Current, commit, locked, read_current
from jobrec.publishing.disk import explaining_full_disk
from jobrec.publishing.identities import remember_identities, with_linked_ids
from jobrec.publishing.outcomes import Attempt, attempts
from jobrec.publishing.pruning import prune_parsed_files, prune_work, remove_revision, replaced_revisions
from jobrec.publishing.revision import Revision, redraft
from jobrec.publishing.trimming import Trimmer, trimmer
from jobrec.publishing.upkeep import follow_commit
from jobrec.settings.publishing import KeepSettings


class Erasure(NamedTuple):
    ids: int
    """Those asked for, and those linked to them."""
    revisions: int
    """How many held any of them."""
    running: list[Attempt]
    """Their work files cannot go yet. They will publish without these ids."""


def forget(output: Output, ids: Sequence[str], board: Path | None = None, *, follow_links: bool = True) -> Erasure:
    """The ledger comes first. Whatever a crash leaves undone after that, running this again does."""
    with explaining_full_disk(output), locked(output):
        current = read_current(output)
        everyone = list(ids)
        if follow_links:
            with trimmer(output) as trim:
                on_board = _links_on_board(output, current, board, trim) if current else []
                everyone = with_linked_ids(output, trim.database, ids, on_board)
        Ledger(output).add(everyone)
        for folder in output.work.glob("????-??-??_*"):
            Attempt(output, folder.name).erasure.touch()

        with trimmer(output, known_ids=everyone) as trim:
            changed = _erase_from_history(output, current, trim) if current else 0
            for name in replaced_revisions(output, read_current(output)):
                if _holds_erased(output, name, trim):
                    remove_revision(output, name)
            remember_identities(output, trim.database)

        running = [attempt for attempt in attempts(output) if attempt.outcome().state == "running"]
        prune_parsed_files(output)
        prune_work(output, KeepSettings())
    return Erasure(len(everyone), changed, running)


def _links_on_board(output: Output, current: Current, board: Path | None, trim: Trimmer) -> list[Path]:
    """A visitor may have signed up since the last night, and have lists under their anonymous id."""
    try:
        read_table(*find_board(output, current, board), "identities", trim.database, trim.folder)
    except JobrecError as error:
        log.warning("%s\nGoing by the links between ids that earlier nights have seen.", error)
        return []
    trim.database.build("publish/board_links", trim.folder)
    return [trim.folder / "board_links.parquet"]


def _erase_from_history(output: Output, current: Current, trim: Trimmer) -> int:
    """One commit for each revision, the served one first. So the disk needs room for one night, not for all."""
    changed = 0
    for name in sorted(current.revisions, key=lambda name: (name == current.served, name), reverse=True):
        if _holds_erased(output, name, trim):
            with redraft(output, Revision.read(output, name)) as draft:
                trim.erase_from(draft)
                before, current = current, current.with_successor(name, draft.install().name)
            commit(output, before, current)
            follow_commit(output, current)
            remove_revision(output, name)
            changed += 1
    return changed


def _holds_erased(output: Output, name: str, trim: Trimmer) -> bool:
    return any(map(trim.holds_erased, (output.revisions / name).rglob("*.parquet")))
