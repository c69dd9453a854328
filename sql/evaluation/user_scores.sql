-- One row per user, in order, with each metric summed over the lists that they were shown.
with marked as (
    select user_id, list_id, rank from answers left join served using (user_id, list_id, job_id)
), by_list as (
    select
        user_id,
        sum(1 / log2(1 + rank)) as gain,
        list_sum([1 / log2(1 + place) for place in generate_series(1, least(count(*), getvariable('k')))]) as best_gain,
        min(rank) as first_hit,
        count(rank) / count(*) as recall
    from marked
    group by user_id, list_id
)
select
    count(*)::double as lists,
    coalesce(sum(gain / best_gain), 0) as ndcg,
    coalesce(sum(1 / first_hit), 0) as mrr,
    sum(recall) as recall
from by_list
group by user_id
order by user_id
