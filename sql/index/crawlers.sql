-- One row per user who opened more jobs, in a day or in a session, than a person can read.
select user_no from sessions group by user_no, occurred_at::date having count(distinct job_no) > 1000
union
select user_no from sessions group by user_no, session having count(distinct job_no) > 1000
