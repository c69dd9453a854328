-- Whether the store has been created.
select to_regclass('jobrec_store.night') is not null as found
