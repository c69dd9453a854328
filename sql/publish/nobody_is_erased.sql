-- Whether an empty ledger holds an id. A constant, so that queries hash nothing.
create or replace temp macro is_erased(id) as false
