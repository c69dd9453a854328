-- One link.
select distinct anonymous_id, user_id from raw_identities
