"""How the two models learn, and the rules on lists."""

from typing import Literal

from pydantic import Field

from jobrec.settings.section import Section


class SbertSettings(Section):
    pairs: int = Field(default=1024, ge=0)
    """The transformer's budget of pairs."""
    tuned_layers: int = Field(default=4, ge=1)
    learning_rate: float = Field(default=1e-4, gt=0)
    max_tokens: int = Field(default=128, ge=8)
    dimensions: int = Field(default=256, ge=2)
    head_epochs: int = Field(default=8, ge=0)
    nightly_texts: int = Field(default=50_000, ge=0)
    period_days: int = Field(default=28, ge=1)
    shard_texts: int = Field(default=50_000, ge=1)


class JmeSettings(Section):
    recipe: Literal["jobrec", "paper"] = "jobrec"
    dimensions: int = Field(default=128, ge=2)
    max_epochs: int = Field(default=60, ge=1)
    max_touches: int = Field(default=5_000_000, ge=1)
    seed: int = Field(default=0, ge=0)


class RuleSettings(Section):
    company_cap: int | None = Field(default=None, ge=1)
    """At most this many jobs of one company among the first `company_cap_ranks` of a list."""
    company_cap_ranks: int = Field(default=10, ge=1)
    default_list_by: str | None = None
    """An attribute, for each value of which there is a default list."""

    @property
    def cap_and_ranks(self) -> tuple[int, int]:
        return (self.company_cap, self.company_cap_ranks) if self.company_cap else (0, 0)
