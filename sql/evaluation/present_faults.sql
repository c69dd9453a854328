-- One row per reason why rows of the present lists cannot be used. Rows for nobody in particular are just left out.
select reason, count(*) as rows, min((file, position)) as first
from present_rows
where reason <> 'placeholder id'
group by reason
order by rows desc, reason
