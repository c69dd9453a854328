-- One row per job and term among its forty heaviest. A word in both the title and the description has two rows.
select job_no, heaviest.term_no, heaviest.weight
from (
    select job_no, unnest(max({'weight': emphasis * idf, 'term_no': term_no}, 40)) as heaviest
    from job_words
    join terms using (term)
    group by job_no
)
