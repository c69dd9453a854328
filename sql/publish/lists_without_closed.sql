-- One row of `source` whose jobs are still open, ranked from 1 again. The columns before `rank` name its list.
with numbered as (
    select *, row(*columns(getvariable('list_columns'))) as list_name, row_number() over () as row_order
    from (select *, true as only_list from source)
)
select * exclude (only_list, list_name, row_order)
    replace (row_number() over (partition by list_name order by rank)::integer as rank)
from numbered
where columns(getvariable('job_columns')) not in (select job_id from closed_jobs)
order by row_order
