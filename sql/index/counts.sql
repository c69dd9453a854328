-- One row: the size of the night.
select
    (select count(*) from user_index) as users,
    (select count(*) from listed_users) as listed_users,
    (select count(*) from job_index) as jobs,
    (select count(*) from job_index where closed_at is null) as open_jobs,
    (select count(distinct text_key) from job_index) as texts,
    (select count(*) from sessions) as events,
    (select count(distinct session) from sessions) as sessions,
    (select count(*) from crawlers) as crawlers
