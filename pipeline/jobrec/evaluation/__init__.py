"""Judges lists by what users did next. `scoring` needs only tables; the rest builds a night to feed it."""
