-- No rows: frees the idle side's files. It ignores snapshots, so it must wait until old_readers finds none.
do $$
declare
    idle regclass := (select 'jobrec_store.lists_' || 1 - side from jobrec_store.night);
begin
    -- This lock stops no reader, and makes autovacuum give way.
    set local lock_timeout = '5s';
    execute format('lock table %s in share update exclusive mode', idle);
    -- Readers queue behind this one.
    set local lock_timeout = '50ms';
    execute format('truncate %s', idle);
end
$$
