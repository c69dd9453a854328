-- One row, whose type spells out the published nights, the served one last. See publish/published_table.sql.
--
-- A date that comes from a type is a constant, so a query opens that night's files alone. A subquery would read years.
create schema if not exists internal;

-- A macro, because clients of 1.x refuse a view whose type has changed.
create or replace macro internal.pointer() as table
select any_value(nights) as nights
from read_json($pointer, map_inference_threshold = -1, hive_partitioning = false)
where false;

create or replace macro internal.dates(nights) as
regexp_extract_all(typeof(nights), '(\d{4}-\d\d-\d\d)_', 1)::date[];

create or replace macro internal.chosen(nights, night) as
case
    when list_contains(internal.dates(nights), coalesce(night::date, internal.dates(nights)[-1]))
        then coalesce(night::date, internal.dates(nights)[-1])
    else error(concat('No night is published for ', night, '. The view runs lists those that are.'))
end;

create or replace macro internal.previous(nights, night) as
list_reverse_sort(internal.dates(nights))[
    list_position(list_reverse_sort(internal.dates(nights)), internal.chosen(nights, night)) + 1
];
