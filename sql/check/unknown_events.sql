-- One of the commonest event names that the mapping does not know.
select left(content ->> 'event_type', 40) as name, count(*) as rows
from rejected
where reason = 'unknown event_type' and content is not null
group by name
order by rows desc, name
limit 10
