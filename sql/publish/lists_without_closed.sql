-- One row of `source` whose jobs are still open, ranked from 1 again. The columns before `rank` name its list.
select * exclude (only_list, row_order) replace (
    row_number() over (partition by row(*columns(getvariable('list_columns'))) order by rank)::integer as rank
)
from (select *, true as only_list, row_number() over () as row_order from source)
where columns(getvariable('job_columns')) not in (select job_id from closed_jobs)
order by row_order
