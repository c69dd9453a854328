-- One row per job and attribute value that it has.
select job_no, tag_no from job_attributes join job_index using (job_id) join tags using (attribute, value)
union
select job_no, tag_no from job_index join tags on attribute = 'company' and value = company
