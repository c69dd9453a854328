-- One row per user and job, with what they did as bits: 1 view, 2 favorite, 4 apply. Each user's latest job is first.
select
    user_no,
    job_no,
    bit_or(case event_type when 'view' then 1 when 'favorite' then 2 else 4 end | if(applied, 4, 0))::utinyint as behaviours,
    (epoch(getvariable('until') - max(occurred_at)) / 86400)::float as days_since_last,
    (epoch(getvariable('until') - min(occurred_at)) / 86400)::float as days_since_first
from known_events
left join old_seen using (user_no, job_no)
where teaches
group by user_no, job_no
order by user_no, max(occurred_at) desc, job_no
