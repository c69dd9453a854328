-- No rows: serves the side that has just been filled.
update jobrec_store.night set side = 1 - side, run_date = $1, revision = $2, loaded_at = clock_timestamp()
