-- One row per tag in a standing rule: a company that a user blocks, what a job demands, or what a user holds.
select 'blocked' as rule, user_no as owner_no, tag_no
from blocked_companies
join user_index using (user_id)
join tags on attribute = 'company' and value = lower(trim(company))
union
select 'demanded', job_no, tag_no from job_requirements join job_index using (job_id) join tags using (attribute, value)
union
select 'held', user_no, tag_no from user_attributes join user_index using (user_id) join tags using (attribute, value)
