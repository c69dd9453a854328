-- One row: what the extracted board holds.
select *
from (
    select
        min(occurred_at) as first_event,
        max(occurred_at) as last_event,
        map_entries(histogram(event_type)) as events_by_type
    from events
),
(select count(*) as events_of_unknown_jobs from events anti join jobs using (job_id)),
(select coalesce(sum(events), 0)::bigint as events_over_user_limit from overactive_users),
(select count(*) as merged_identities from accounts),
(select coalesce(sum(extra_rows), 0)::bigint as repeated_job_rows from repeated_jobs),
(
    select
        count(*) filter (closed_at is null) as open_jobs,
        count(*) filter (coalesce(title, description) is not null) as jobs_with_text,
        count(*) filter (length(description) = getvariable('longest_description')) as shortened_descriptions
    from jobs
),
(select count(distinct job_id) filter (not listed) as jobs_from_archive from job_rows)
