-- One row of `source` that belongs to the user.
select * from source where user_id = getvariable('user_id')
