-- One `typed` value as text. An instant keeps its offset, and a decimal loses its trailing zeros.
select if(typeof(value) like 'DECIMAL%', regexp_replace(value::varchar, '\.0+$', ''), value::varchar) as text from typed
