-- No rows: times without an offset are from now on read in the source's time zone.
set TimeZone = getvariable('source_timezone')
