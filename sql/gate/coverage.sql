-- One row: how many users are due a list, how many have one, and how many lack one without a reason.
-- Rules, or having seen most of what is open, can rightly leave a user with nothing.
with without_list as (
    select user_id from listed_users anti join (select user_id from recommendations where rank = 1) using (user_id)
), open_to_all as (
    select job_id from open_jobs anti join job_requirements using (job_id)
), seen as (
    select user_id, count(distinct job_id) as jobs
    from touches semi join without_list using (user_id) semi join open_to_all using (job_id)
    group by user_id
)
select
    (select count(*) from listed_users) as due,
    (select count(*) from listed_users) - (select count(*) from without_list) as users_with_list,
    count(*) as unexplained,
    exists (from open_to_all) and not exists (from default_list) as lacks_default_list
from without_list
left join seen using (user_id)
where 2 * coalesce(seen.jobs, 0) < (select count(*) from open_to_all)
    and user_id not in (select user_id from preferences where required union all select user_id from blocked_companies)
