-- One company that a user never wants to see, in lower case.
select distinct coalesce(account, user_id) as user_id, unnest(each_value(company)) as company
from checked_blocked_companies
left join accounts on user_id = anonymous_id
where reason is null
