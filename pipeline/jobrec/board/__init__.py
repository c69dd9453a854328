"""Reads a board: its files and databases, through the mapping in `jobrec.toml`, into typed tables."""
