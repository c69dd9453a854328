-- One row per wish of a user, with the time for which it held.
select user_no, tag_no, valid_from, valid_to, coalesce(required, false) as required
from preferences
join user_index using (user_id)
join tags using (attribute, value)
