-- One of the `texts`, in order, in UTC. Null unless it is ISO 8601: the cast alone would also misread much else.
select make_timestamp(epoch_us(try_cast(
    if(
        regexp_matches(text, '^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?$'),
        text,
        null
    ) as timestamptz
))) as time
from texts
