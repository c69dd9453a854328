-- One row per user who is due a list.
select user_no, user_id from user_index where listed order by user_no
