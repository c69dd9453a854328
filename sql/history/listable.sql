-- One row per job that a list may hold at the time. Only the newest few reposts of a job compete for its one place,
-- or they would fill every signal's candidates.
select job_no
from job_index
left join reposts using (job_no)
where on_board
    and (posted_at is null or posted_at < getvariable('until'))
    and (closed_at is null or closed_at >= getvariable('until'))
qualify row_number() over (partition by coalesce(original_no, job_no) order by posted_at desc nulls last, job_no) <= 10
