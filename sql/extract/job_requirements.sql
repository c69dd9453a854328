-- One attribute that a job requires of a user.
select distinct job_id, attribute, value from known_details semi join jobs using (job_id) where requirement
