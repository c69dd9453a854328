-- One optional column that has no value at all, perhaps because the board calls it something else.
with filled as (
    select *
    from (select count(session_id) as "events.session_id" from events),
    (select count(columns(* exclude (job_id))) as "jobs.\0" from jobs)
)

select name from filled unpivot (rows for name in (columns(*))) where rows = 0 order by name
