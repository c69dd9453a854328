-- One row per user and job that their list should have held, for a sample of the users.
with findable as (
    select * exclude (left_out), user_id as list_id from later_touches where left_out is null
), sampled as (
    select user_id from findable group by user_id order by hash(user_id), user_id limit getvariable('most_users')
)
select * from findable semi join sampled using (user_id)
