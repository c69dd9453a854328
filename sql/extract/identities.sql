-- One link between an anonymous id and an account. Erasure needs them all, so those after the run date are here too.
select distinct anonymous_id, user_id from checked_identities where reason is null and anonymous_id <> user_id
