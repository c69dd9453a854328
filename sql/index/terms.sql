-- One row per term that some job has, with its inverse document frequency.
select
    (row_number() over (order by term) - 1)::integer as term_no,
    term,
    (1 + ln((select count(*) from job_index) / least(count(*), (select count(*) from job_index))))::float as idf
from job_words
group by term
