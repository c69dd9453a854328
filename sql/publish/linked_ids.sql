-- One id of a person who is to be erased. A cookie that two accounts share leads to neither of them.
with accounts as (
    select id from asked
    union
    select min(user_id)
    from links
    where anonymous_id in (select id from asked)
    group by anonymous_id
    having count(distinct user_id) = 1
)
select id from accounts
union
select anonymous_id from links where user_id in (select id from accounts)
