-- One row: the keys that any of the `lines` has.
select list(distinct key order by key) as keys
from (select unnest(try(json_keys(line))) as key from lines)
