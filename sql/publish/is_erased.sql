-- Whether the ledger holds an id.
create or replace temp macro is_erased(id) as
coalesce(sha256(getvariable('ledger_key') || id) in (select digest from erased_digests), false)
