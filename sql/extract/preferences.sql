-- One wish.
select user_id, attribute, value, valid_from, valid_to, bool_or(required) as required
from (
    select
        coalesce(account, user_id) as user_id,
        attribute_name(attribute) as attribute,
        unnest(each_value(value)) as value,
        starts as valid_from,
        known_end(ends) as valid_to,
        required
    from checked_preferences
    left join accounts on user_id = anonymous_id
    where reason is null and not later
)
group by all
