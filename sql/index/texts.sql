-- One row per text whose key is in the view `wanted`.
select text_key, any_value(text) as text
from job_texts
semi join wanted using (text_key)
group by text_key
order by text_key
