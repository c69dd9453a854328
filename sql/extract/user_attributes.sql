-- One attribute of a user.
select distinct user_id, lower(trim(attribute)) as attribute, lower(trim(value)) as value from raw_user_attributes
