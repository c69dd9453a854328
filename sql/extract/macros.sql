-- No rows: what the queries of this folder share.

create macro instant(readings, day_first) as coalesce(
    readings.certain, if(day_first, readings.day_first, readings.month_first), readings.day_first, readings.month_first
);

-- One parsed row of a table, with its times settled. `later` rows are dated on or after the run date.
create macro checked(parsed, day_first) as table
select
    * replace (instant(starts, day_first) as starts, instant(ends, day_first) as ends),
    coalesce(instant(starts, day_first) >= getvariable('cutoff'), false) as later
from query_table(parsed);

-- An end that has not come by the start of the run date is not known yet. One at that very instant has come, and
-- moves just before it, so that every time that is written is before the cutoff.
create macro known_end(time) as
if(time <= getvariable('cutoff'), least(time, getvariable('cutoff') - interval 1 microsecond), null);

create macro window_start() as getvariable('cutoff') - to_days(getvariable('history_days')::int);

create macro attribute_name(name) as regexp_replace(rtrim(name, ' .:'), '[ -]+', '_', 'g');

-- A value may be a JSON list of values.
create macro each_value(value) as coalesce(
    if(value like '[%]', try(json_extract_string(value, '$[*]')), null)
        .list_transform(lambda one: trim(one)).list_filter(lambda one: one <> ''),
    [value]
);

-- A date in 2099 is counted as a fault, but like every later row it has no say in whether the night runs.
create macro is_rejected(reason, later) as reason <> 'ignored' and (not later or reason like 'implausible%');
