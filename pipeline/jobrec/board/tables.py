"""The tables that a board brings, and how their columns are recognised."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from jobrec.errors import JobrecError
from jobrec.settings import Settings
from jobrec.settings.input import JobsSource, TableSource
from jobrec.spelling import suggestion


class Kind(Enum):
    PERSON = auto()
    JOB = auto()
    SESSION = auto()
    EVENT_TYPE = auto()
    START = auto()
    """The time from which a row exists."""
    END = auto()
    NAME = auto()
    PROSE = auto()
    ATTRIBUTE = auto()
    VALUE = auto()
    FLAG = auto()


_PAIR = {"attribute": Kind.ATTRIBUTE, "value": Kind.VALUE}
# A name that ends in ? may be absent or empty. Identities come first: they tell who else is erased.
COLUMNS = {
    "identities": {"anonymous_id": Kind.PERSON, "user_id": Kind.PERSON, "linked_at?": Kind.START},
    "events": {
        "user_id": Kind.PERSON,
        "job_id": Kind.JOB,
        "event_type": Kind.EVENT_TYPE,
        "occurred_at": Kind.START,
        "session_id?": Kind.SESSION,
    },
    "jobs": {
        "job_id": Kind.JOB,
        "title?": Kind.NAME,
        "description?": Kind.PROSE,
        "company?": Kind.NAME,
        "posted_at?": Kind.START,
        "closed_at?": Kind.END,
    },
    "job_attributes": {"job_id": Kind.JOB, **_PAIR},
    "preferences": {
        "user_id": Kind.PERSON,
        **_PAIR,
        "valid_from?": Kind.START,
        "valid_to?": Kind.END,
        "required?": Kind.FLAG,
    },
    "job_requirements": {"job_id": Kind.JOB, **_PAIR},
    "user_attributes": {"user_id": Kind.PERSON, **_PAIR},
    "blocked_companies": {"user_id": Kind.PERSON, "company": Kind.VALUE},
}
NEEDED_TABLES = ("events", "jobs")
JOB_ATTRIBUTE_COLUMNS = ("location", "occupation", "industry", "employment_type")
ATTRIBUTE_PREFIX = "attribute:"


def bare(name: str) -> str:
    """What `User ID`, `userId` and `user_id` have in common."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    needed: bool
    their_name: str
    mapped: bool
    """The settings name it, so its absence is a mistake."""


@dataclass(frozen=True)
class Table:
    name: str
    source: TableSource
    columns: tuple[Column, ...]

    @classmethod
    def of(cls, name: str, settings: Settings) -> "Table":
        source = settings.input.source(name, settings.timezone)
        mapping = {ours.lower(): theirs for ours, theirs in source.columns.items()}
        columns = {}
        for entry, kind in COLUMNS[name].items():
            ours = entry.rstrip("?")
            columns[ours] = Column(ours, kind, ours == entry, mapping.get(ours, ours), ours in mapping)
        if isinstance(source, JobsSource):
            for given in (*JOB_ATTRIBUTE_COLUMNS, *source.attributes):
                ours, mapped = given.lower(), given.lower() in mapping or given in source.attributes
                columns[ATTRIBUTE_PREFIX + ours] = Column(
                    ATTRIBUTE_PREFIX + ours, Kind.VALUE, False, mapping.get(ours, given), mapped
                )
        known = [column.removeprefix(ATTRIBUTE_PREFIX) for column in columns]
        for unknown in sorted(mapping.keys() - known):
            raise JobrecError(
                f"input.{name}.columns: {name} has no column {unknown}.{suggestion(unknown, known)} "
                f"jobrec's name goes on the left: one of {', '.join(known)}."
            )
        return cls(name, source, tuple(columns.values()))

    @cached_property
    def personal(self) -> list[str]:
        return [column.name for column in self.columns if column.kind is Kind.PERSON]

    def match(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Where each of our columns that the header has stands in it."""
        names = [bare(name) for name in header]
        places = {
            column.name: [place for place, name in enumerate(names) if name == bare(column.their_name)]
            for column in self.columns
        }
        return {name: found for name, found in places.items() if found}

    def pick(self, header: Sequence[str], given: Collection[str] = ()) -> dict[str, int]:
        """Like `match`, but a column that is missing or doubled is an error. `given` need not be in the header."""
        places, picked = self.match(header), {}
        for column in self.columns:
            found = places.get(column.name, [])
            found = [place for place in found if header[place] == column.their_name] or found
            if len(found) > 1:
                raise UnreadableError(f"it has {len(found)} columns named {column.their_name}. Rename all but one.")
            if found:
                picked[column.name] = found[0]
            elif (column.needed or column.mapped) and column.name not in given:
                raise UnreadableError(
                    f"it has no column {column.their_name}. "
                    f"Name the column that holds it under [input.{self.name}.columns] in jobrec.toml."
                )
        return picked


class UnreadableError(Exception):
    """Why a source cannot be read. Whoever catches it adds the table and the file."""
