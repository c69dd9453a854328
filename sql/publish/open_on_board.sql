-- One job that the board has open now. Of a job's several rows, the one counts that a night would take.
select job_id
from board_rows
where not later
qualify row_number() over (partition by job_id order by starts desc nulls last, ends desc nulls last) = 1
    and coalesce(ends > getvariable('cutoff'), true)
