-- Whether this session is now the only loader. It never waits, since a waiting query would count as an old reader.
select pg_try_advisory_lock(hashtext('jobrec load')) as taken
