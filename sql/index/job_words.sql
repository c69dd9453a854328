-- One row per job and term in it: a word of its title or description, or a whole attribute value.
select job_no, hash(word) as term, 1.0::float as emphasis
from (select job_no, unnest(list_distinct(words(title))) as word from job_index join jobs using (job_id))
union all
select job_no, hash(word), 0.4::float
from (
    select job_no, unnest(list_distinct(words(left(description, 2000)))) as word
    from job_index join jobs using (job_id)
)
union all
select job_no, hash(attribute, value), 1.0::float from job_tags join tags using (tag_no)
