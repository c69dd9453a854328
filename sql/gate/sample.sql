-- One row on a sample of the users: how many have a list, list a job that they have touched, or get the common list.
-- The common list orders jobs by their mean score, less what the user has touched: that alone makes no list personal.
with users as (
    select user_id from listed_users order by md5(user_id) limit getvariable('sample_users')
), entries as materialized (
    select user_id, rank, job_id, score from recommendations semi join users using (user_id)
), seen as materialized (
    select distinct user_id, job_id from touches semi join users using (user_id)
), common_order as (
    select job_id, row_number() over (order by avg(score)::float desc, avg(rank), job_id) as place
    from entries
    group by job_id
    qualify place <= 1000
), common_lists as (
    select user_id, min_by(job_id, place, getvariable('depth')) as common
    from (select user_id, job_id, place from users, common_order)
    anti join seen using (user_id, job_id)
    group by user_id
), own_lists as (
    select user_id, list(job_id order by rank) as own from entries where rank <= getvariable('depth') group by user_id
)
select
    count(*) as users,
    (select count(*) from entries semi join seen using (user_id, job_id)) as seen_jobs,
    greatest(
        count(*) filter (own = common[:len(own)]),
        (select max(alike) from (select count(*) as alike from own_lists group by own))
    ) as users_alike
from own_lists
left join common_lists using (user_id)
