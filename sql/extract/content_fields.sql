-- One field of a row that was set aside. In a row whose columns have slipped, any of them can be a user's id.
select content, trim(unnest(json_extract_string(content, '$.*'))) as field
from (select distinct content from set_aside where content is not null)
