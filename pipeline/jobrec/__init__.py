"""The nightly recommender for job boards."""

import os

# Read by these libraries when they are imported.
os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Airflow runs tasks side by side, and threads that spin for long while they wait starve each other.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
