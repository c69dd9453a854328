-- One anonymous id that stands for an account: it has led to that one alone, and is no account itself.
with links as (
    select anonymous_id, user_id from checked_identities where reason is null and not later and anonymous_id <> user_id
)

select anonymous_id, min(user_id) as account
from links
where anonymous_id not in (select user_id from links)
group by anonymous_id
having min(user_id) = max(user_id)
