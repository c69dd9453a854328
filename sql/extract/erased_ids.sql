-- One of the `ids` that the ledger holds.
select id from ids where is_erased(id)
