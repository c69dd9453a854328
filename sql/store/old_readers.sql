-- Whether a session has a snapshot from before the switch, and so still reads the idle side. Autovacuum has no user.
select exists (
    select
    from pg_stat_activity, jobrec_store.night
    where datname = current_database() and pid <> pg_backend_pid() and usesysid is not null
        and age(backend_xmin) >= age(night.xmin)
) as found
