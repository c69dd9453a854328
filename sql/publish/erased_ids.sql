-- One erased id that the file `source` holds. Each id is hashed once, however many rows it has.
select id
from (select distinct unnest(ids) as id from (select distinct [*columns(getvariable('id_columns'))] as ids from source))
where is_erased(id)
