-- One row that was set aside, with where it stands and why.
with set_aside as (
    select 'events' as "table", file, position, reason, later, user_id, content from checked_events
    union all
    select 'jobs', file, position, reason, later, null, content from checked_jobs
    union all
    select 'job_attributes', file, position, reason, later, null, content from checked_job_attributes
    union all
    select 'preferences', file, position, reason, later, user_id, content from checked_preferences
    union all
    select 'job_requirements', file, position, reason, later, null, content from checked_job_requirements
    union all
    select 'user_attributes', file, position, reason, later, user_id, content from checked_user_attributes
    union all
    select 'blocked_companies', file, position, reason, later, user_id, content from checked_blocked_companies
    union all
    select 'identities', file, position, reason, later, coalesce(user_id, anonymous_id), content from checked_identities
)

select * exclude (later) from set_aside where reason is not null and is_rejected(reason, later)
