-- One rejected row in which no erased id stands, as a field or as a word.
with numbered as (
    select *, row_number() over () as row_order from source
), pieces as (
    select row_order, unnest(flatten([
        [user_id],
        regexp_split_to_array(content, '\s*[,;\t"]\s*'),
        regexp_split_to_array(content, '[\s,;"''\\{}\[\]]+'),
        regexp_split_to_array(content, '[\s,;"''\\{}\[\]|:=&]+')
    ])) as piece
    from numbered
)
select * exclude (row_order)
from numbered
where row_order not in (select row_order from pieces where is_erased(piece))
order by row_order
