-- One row per triple whose head is in the view `trained`. Entities are numbered users first, then jobs.
select (head_no + if(head_is_job, getvariable('users'), 0))::integer as entity_no, relation_no, tag_no
from preference_graph
where entity_no in (from trained)
order by entity_no, tag_no
