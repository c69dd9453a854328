-- One blocked company.
select distinct user_id, company from raw_blocked_companies
