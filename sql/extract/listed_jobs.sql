-- One usable row of the board's jobs table, whatever its dates.
select * exclude (file, position, reason, content, later) rename (starts as posted_at, ends as closed_at)
from checked_jobs
where reason is null
