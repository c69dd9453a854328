"""The stages of a night, in order."""

from typing import NamedTuple


class Stage(NamedTuple):
    name: str
    after: tuple[str, ...] = ()
    shards_from: str | None = None
    """The stage whose fact `shards` says into how many shards this one is split."""


STAGES = {
    stage.name: stage
    for stage in (
        Stage("extract"),
        Stage("validate", ("extract",)),
        Stage("index", ("validate",)),
        Stage("session_pairs", ("index",)),
        Stage("preference_graph", ("index",)),
        Stage("tune_sbert", ("session_pairs",)),
        Stage("encode_jobs", ("tune_sbert",), shards_from="tune_sbert"),
        Stage("tune_head", ("encode_jobs",)),
        Stage("train_jme", ("preference_graph",)),
        Stage("rehearse", ("tune_head", "train_jme")),
        Stage("score", ("rehearse",), shards_from="rehearse"),
        Stage("job_lists", ("rehearse",)),
        Stage("gate", ("score", "job_lists")),
        Stage("publish", ("gate",)),
    )
}
