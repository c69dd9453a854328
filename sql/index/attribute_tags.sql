-- One row per value of one attribute.
select tag_no from tags where attribute = lower(trim(getvariable('attribute')::text)) order by tag_no
