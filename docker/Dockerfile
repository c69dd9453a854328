# Airflow's own image, with jobrec in an environment of its own. Build from the top of the checkout.
FROM apache/airflow:3.4.1-python3.11

USER root
# LightGBM needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

COPY constraints.txt /tmp/jobrec/
# Name an index with torch's CPU build here to save several gigabytes.
ARG PIP_EXTRA_INDEX_URL
RUN python -m venv /opt/jobrec && /opt/jobrec/bin/pip install --no-cache-dir -c /tmp/jobrec/constraints.txt torch

COPY pyproject.toml README.md /tmp/jobrec/
COPY dags /tmp/jobrec/dags
COPY expectations /tmp/jobrec/expectations
COPY pipeline /tmp/jobrec/pipeline
COPY sql /tmp/jobrec/sql
RUN /opt/jobrec/bin/pip install --no-cache-dir -c /tmp/jobrec/constraints.txt /tmp/jobrec \
    && /opt/jobrec/bin/jobrec dag > /opt/airflow/dags/jobrec_nightly.py \
    && ln -s /opt/jobrec/bin/jobrec /usr/local/bin/jobrec \
    && install -d -g 0 -m 775 /opt/airflow/cache \
    && install -d -g 0 -m 770 /opt/airflow/secrets

USER airflow
ENV JOBREC_COMMAND=/opt/jobrec/bin/jobrec \
    HF_HOME=/opt/airflow/cache/models \
    NUMBA_CACHE_DIR=/opt/airflow/cache/numba
