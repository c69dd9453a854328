-- One row of `source` that names no erased id, in the file's order.
select *
from source
where list_has_any(list_value(*columns(getvariable('id_columns'))), getvariable('erased_ids')) = false
