-- One of the `lines`, in order: its values at `pointers`, or its text if it is no JSON object.
select
    try(json_extract_string(line, getvariable('pointers'))) as fields,
    if(fields is null or not regexp_matches(line, '^\s*\{'), line, null) as malformed,
    regexp_matches(line, '\S') as filled
from lines
