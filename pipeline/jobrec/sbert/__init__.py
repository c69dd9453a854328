"""Sentence-BERT, tuned so that jobs viewed in one session lie close together."""
