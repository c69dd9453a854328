-- One id of a person who is to be erased. A cookie that two accounts share leads to neither of them, and an id that
-- is an account itself is nobody's cookie.
with cookies as (
    select * from links anti join (select user_id as anonymous_id from links) using (anonymous_id)
), accounts as (
    select id from asked
    union
    select min(user_id)
    from cookies
    where anonymous_id in (select id from asked)
    group by anonymous_id
    having count(distinct user_id) = 1
)
select id from accounts
union
select anonymous_id from cookies where user_id in (select id from accounts)
