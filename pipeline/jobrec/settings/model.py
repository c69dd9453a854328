"""All settings of a night, as one model."""

from typing import Literal, get_args

from pydantic import Field

from jobrec.settings.input import InputSettings, TimeZone
from jobrec.settings.models import JmeSettings, RuleSettings, SbertSettings
from jobrec.settings.publishing import GateSettings, KeepSettings
from jobrec.settings.schedule import ScheduleSettings
from jobrec.settings.section import Section

SignalName = Literal["jme", "sbert", "covisits", "words", "trend"]


class Settings(Section):
    timezone: TimeZone = "UTC"
    top_k: int = Field(default=100, ge=1, le=1000)
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    history_days: int = Field(default=365, ge=1, le=36_500)
    max_users: int = Field(default=1_000_000, ge=1)
    max_training_users: int = Field(default=2_000_000, ge=1)
    shard_users: int = Field(default=50_000, ge=1)
    similar_k: int = Field(default=20, ge=1, le=1000)
    max_similar_jobs: int = Field(default=1_000_000, ge=1)
    memory_gib: float = Field(default=4, ge=1)
    signals: tuple[SignalName, ...] = Field(default=get_args(SignalName), min_length=1)

    input: InputSettings = InputSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    sbert: SbertSettings = SbertSettings()
    jme: JmeSettings = JmeSettings()
    rules: RuleSettings = RuleSettings()
    gate: GateSettings = GateSettings()
    keep: KeepSettings = KeepSettings()
