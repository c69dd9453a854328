-- One link between two ids, neither of them erased.
select anonymous_id, user_id
from (select distinct anonymous_id, user_id from links)
where not is_erased(anonymous_id) and not is_erased(user_id)
