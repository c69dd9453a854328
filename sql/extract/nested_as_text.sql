-- One `typed` list or record as JSON.
select to_json(value)::varchar as text from typed
