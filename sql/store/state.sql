-- What is served, and whether the other side holds anything: the night before, or what a failed load left.
select revision, 1 - side as idle_side, pg_relation_size('jobrec_store.lists_' || 1 - side) > 0 as idle_side_used
from jobrec_store.night
