-- One item of the JSON array in `lines`.
select unnest(json_extract(line, '$[*]'))::varchar as line from lines
