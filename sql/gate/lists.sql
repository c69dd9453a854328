-- One list of the file `source`, with its faults counted. The columns before `rank` name a list.
select
    hash(*columns(getvariable('list_columns'))) as list_key,
    count(*) as length,
    count(*) - count(open_job_id) as closed_jobs,
    count(*) - list_unique(list(hash(listed_job))) as repeated_jobs,
    count(*) - list_unique(list(rank)) + abs(min(rank) - 1) + abs(max(rank) - count(*)) as misplaced_ranks,
    count(*) filter (not coalesce(isfinite(score), false)) as broken_scores
from (select *, true as only_list, columns(getvariable('job_column')) as listed_job from source) as entries
left join (select job_id as open_job_id from open_jobs) as open_jobs on listed_job = open_job_id
group by list_key
