-- The rows of one table, `checked_rows`, that share a fate, and where the first of those that were rejected is.
select
    reason,
    later,
    coalesce(is_rejected(reason, later), false) as rejected,
    count(*) as rows,
    count(*) filter (starts < window_start()) as old_rows,
    min((file, position)) filter (reason is not null) as first
from checked_rows
group by all
order by rows desc, reason
