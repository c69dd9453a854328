"""The nightly recommender for job boards."""
