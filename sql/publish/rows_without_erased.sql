-- One row of `source` that names no erased id, in the file's order.
select *
from source
where not list_has_any([*columns(getvariable('id_columns'))], getvariable('erased_ids'))
