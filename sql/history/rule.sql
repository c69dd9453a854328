-- One row per user or job, and tag that one standing rule names for them.
select owner_no, tag_no from rule_tags where rule = getvariable('rule')
