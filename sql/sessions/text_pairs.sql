-- One row per pair of different texts that shared a session, in an order drawn from the texts themselves.
-- Whether a pair is held out depends on nothing else, so the transformer and the head hold out the same ones.
with distinct_pairs as (
    select distinct least(one.text_key, other.text_key) as text_key, greatest(one.text_key, other.text_key) as other_key
    from session_pairs
    join job_index as one on one.job_no = session_pairs.job_no
    join job_index as other on other.job_no = session_pairs.other_no
    where one.text_key <> other.text_key
)
select text_key, other_key, xor(text_key, other_key) % 25 = 0 as held_out
from distinct_pairs
order by hash(text_key, other_key), text_key, other_key
limit getvariable('most_pairs')
