-- One rejected row of `source` in which no erased id stands.
select *
from source
where not list_has_any(list_append(coalesce(words_of(content), []), user_id), getvariable('erased_ids'))
    and not coalesce(list_bool_or([holds_within(content, user_id, id) for id in getvariable('erased_ids')]), false)
