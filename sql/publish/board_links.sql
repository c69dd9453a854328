-- One link between ids that the board has now.
select anonymous_id, user_id from board_rows
