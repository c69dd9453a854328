-- One erased id that stands anywhere in the rejected rows of `source`.
select id
from (select user_id as id from source union select unnest(words_of(content)) from source)
where is_erased(id)
union
select id from known_ids semi join source on holds_within(content, user_id, id)
