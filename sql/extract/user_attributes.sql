-- One attribute of a user, which a job may require.
select distinct
    coalesce(account, user_id) as user_id, attribute_name(attribute) as attribute, unnest(each_value(value)) as value
from checked_user_attributes
left join accounts on user_id = anonymous_id
where reason is null
