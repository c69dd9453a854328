-- One row: when the log ends, however long before the history window that is.
select max(occurred_at) as last_logged from log
