-- One row: how the top places of the lists are spread over jobs, companies and reasons.
with places as materialized (
    select job_id, reason, count(*) as places, count(*) filter (rank = 1) as lists
    from recommendations
    where rank <= getvariable('top')
    group by all
), by_job as materialized (
    select job_id, sum(places) as places, row_number() over (order by sum(places) desc) as position
    from places
    group by job_id
), by_company as (
    select min(trim(company)) as name, sum(places)::bigint as places
    from by_job
    join jobs using (job_id)
    where trim(company) <> ''
    group by lower(trim(company))
    order by places desc, name
    limit 5
), by_reason as (
    select reason as name, sum(places)::bigint as places from places where reason is not null group by reason
), by_percent as (
    select percent, sum(places)::bigint as places
    from (values (1), (10), (50)) as shares(percent)
    join by_job on position <= ceil(getvariable('open_jobs') * percent / 100)
    group by percent
)
select
    sum(lists)::bigint as lists,
    sum(places)::bigint as places,
    (select count(*) from by_job) as listed_jobs,
    (select list(by_percent order by percent) from by_percent) as most_listed,
    (select list(by_company order by places desc, name) from by_company) as companies,
    (select list(by_reason order by places desc, name) from by_reason) as reasons
from places
