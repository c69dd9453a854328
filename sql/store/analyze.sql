-- No rows: tells the planner of the new lists.
analyze jobrec_store.lists (side, list, owner, value)
