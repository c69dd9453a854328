-- One row per wish that holds at the time.
select user_no, tag_no, bool_or(required) as required
from wish_periods
where (valid_from is null or valid_from < getvariable('until')) and (valid_to is null or valid_to >= getvariable('until'))
group by user_no, tag_no
