"""Fits the quick signals, and stores and opens all that a night has learned."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from jobrec.arrays import load, save
from jobrec.blend.model import Blend
from jobrec.blend.ranker import Ranker
from jobrec.blend.traits import Traits, fit_traits
from jobrec.history.reading import History
from jobrec.history.seekers import Seekers
from jobrec.night import Night
from jobrec.settings import Settings
from jobrec.signals import Signal
from jobrec.signals.covisits import Covisits, fit_covisits
from jobrec.signals.jme import Jme
from jobrec.signals.sbert import Sbert
from jobrec.signals.trend import Trend, fit_trend
from jobrec.signals.words import Words, read_words

# Each signal's type, and the stage that leaves it in a folder of its name.
SIGNALS: dict[str, tuple[Any, str]] = {
    "jme": (Jme, "train_jme"),
    "sbert": (Sbert, "tune_head"),
    "covisits": (Covisits, "rehearse"),
    "words": (Words, "rehearse"),
    "trend": (Trend, "rehearse"),
}


def store_words(night: Night, folder: Path) -> Words | None:
    """Read once for the night and all of its rehearsals, and mapped."""
    if "words" not in night.settings.signals:
        return None
    with night.database("index") as database:
        save(read_words(database), folder)
    return load(Words, folder)


def fit_ranker(history: History, models: dict[str, Signal], words: Words | None, settings: Settings) -> Ranker:
    """Join the trained models by the quick signals, under fixed weights."""
    signals, trend = dict(models), fit_trend(history)
    if "covisits" in settings.signals:
        signals["covisits"] = fit_covisits(history)
    if words:
        signals["words"] = words.among(history.everyone.mask.available)
    if "trend" in settings.signals:
        signals["trend"] = trend
    return Ranker(signals, trend, fit_traits(history, "covisits" in signals), Blend.fixed(signals))


def save_ranker(ranker: Ranker, everyone: Seekers, folder: Path) -> None:
    parts = {name: signal for name, signal in ranker.signals.items() if SIGNALS[name][1] == "rehearse"}
    for name, part in (parts | {"trend": ranker.trend, "traits": ranker.traits, "blend": ranker.blend}).items():
        save(part, folder / name)
    save(everyone, folder / "everyone")


def open_signals(night: Night, *stages: str) -> dict[str, Signal]:
    """The signals of these stages that had something to learn from."""
    folders = {name: night.folder(stage) / name for name, (_, stage) in SIGNALS.items() if stage in stages}
    return {
        name: load(SIGNALS[name][0], folder)
        for name, folder in folders.items()
        if name in night.settings.signals and night.facts(SIGNALS[name][1]) and folder.exists()
    }


def open_ranker(night: Night) -> tuple[Ranker, Seekers]:
    """The finished night's ranker, and all of its users."""
    signals, folder = open_signals(night, "train_jme", "tune_head", "rehearse"), night.folder("rehearse")
    ranker = Ranker(
        signals, load(Trend, folder / "trend"), load(Traits, folder / "traits"), load(Blend, folder / "blend")
    )
    return ranker, load(Seekers, folder / "everyone")


def alone(ranker: Ranker, name: str) -> Ranker:
    """What the night would serve with this one signal."""
    return replace(ranker, signals={name: ranker.signals[name]}, blend=Blend.fixed([name]))
