-- One row per user in the following days, numbered for the query that cuts sessions.
select user_id, (row_number() over (order by user_id))::integer as user_no from events group by user_id
