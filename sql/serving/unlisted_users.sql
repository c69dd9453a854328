-- One user who would be due a list but for max_users.
select user_id
from (select user_id from events union select user_id from preferences where valid_to is null)
anti join listed_users using (user_id)
order by user_id
