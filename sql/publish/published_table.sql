-- One row of a table of a published night. The two paths are filled in when the view is defined.
--
-- A query must read current.json before it lists the files, or a night published in between would be named but not
-- found. DuckDB infers the type of `nights` first, while it plans, and that type spells out the revisions. So the
-- filter is a constant, and the files of other revisions are never scanned.
select left(parse_filename(parse_dirpath(filename)), 10)::date as run_date, files.* exclude (filename)
from (
    select any_value(nights) as nights
    from read_json($pointer, map_inference_threshold = -1, hive_partitioning = false)
    where false
) as pointer, read_parquet($files, filename = true, hive_partitioning = false) as files
where contains(typeof(pointer.nights), parse_filename(parse_dirpath(filename)))
