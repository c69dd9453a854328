-- One row per job in the following days, numbered for the query that cuts sessions.
select job_id, (row_number() over (order by job_id))::integer as job_no from events group by job_id
