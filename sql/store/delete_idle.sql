-- No rows: empties the idle side the slow way, which needs no reader to finish.
delete from jobrec_store.lists where side <> (select side from jobrec_store.night)
