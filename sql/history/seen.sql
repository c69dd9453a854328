-- One row per user and job that they may not get: one they touched, or a repost of one they applied to or dismissed.
with touched as (
    select user_no, job_no, event_type in ('apply', 'dismiss') as settled from known_events
    union all
    select user_no, job_no, applied from old_seen
), settled_postings as (
    select distinct user_no, original_no from touched join reposts using (job_no) where settled
)
select user_no, job_no from touched
union
select user_no, job_no from settled_postings join reposts using (original_no) semi join listable using (job_no)
