-- One of the `texts`, in order, in UTC. Null unless it has the `date_format`.
select if(year(time) between 1000 and 9999, time, null) as time
from (select make_timestamp(epoch_us(try_strptime(text, getvariable('date_format'))::timestamptz)) as time from texts)
