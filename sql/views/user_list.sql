-- One job on a user's list, with its title and its reason in words.
create or replace macro user_list(id, night := null) as table
with listed as materialized (
    select recommendations.*
    from internal.pointer(), recommendations
    where run_date = internal.chosen(nights, night) and user_id = id::text
), named as (
    select job_id, title, company from internal.pointer(), jobs where run_date = internal.chosen(nights, night)
)
select
    run_date,
    rank,
    listed.job_id,
    named.title,
    named.company,
    score,
    reason,
    case reason
        when 'similar_job' then 'Like a job you looked at: ' || coalesce(cause.title, reason_job_id)
        when 'viewed_together' then 'Viewed together with: ' || coalesce(cause.title, reason_job_id)
        when 'wish' then concat('Matches your wish: ', reason_attribute, ' is ', reason_value)
        when 'trending' then 'Trending'
        when 'new_job' then 'Newly posted'
        when 'history' then 'Based on your activity or wishes'
        when 'filler' then 'Another open job'
    end as reason_text
from listed
left join named on named.job_id = listed.job_id
left join named as cause on cause.job_id = listed.reason_job_id

union all by name

select null as rank
from internal.pointer()
where case
    when exists (from listed) then false
    else error(concat(
        'This user has no list on ', internal.chosen(nights, night), '. Ids are text, so quote them. ',
        'A list needs a wish or a recent event, and an open job that the rules allow.'
    ))
end
order by rank
