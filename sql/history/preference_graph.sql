-- One row per triple: a user wishes for an attribute value, or a job has it. Each attribute gives two relations.
select false as head_is_job, user_no as head_no, 2 * attribute_no as relation_no, tag_no
from wishes
join tags using (tag_no)
union all
select true, job_no, 2 * attribute_no + 1, tag_no
from job_tags
join tags using (tag_no)
order by head_is_job, head_no, tag_no
