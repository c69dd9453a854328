-- No rows: the store's tables, and the views that a site reads. It runs once, so grants on the views last.
create schema if not exists jobrec;
create schema if not exists jobrec_store;

-- The one row that says which side is served. Updating it is the switch.
create table jobrec_store.night (side smallint not null, run_date date, revision text, loaded_at timestamptz);
insert into jobrec_store.night (side) values (0);

-- A stretch of one list. A row for each entry would make some 25 times as many to write and to index.
create table jobrec_store.lists (
    side smallint not null,
    list text collate "C" not null,
    owner text collate "C",
    value text,
    ranks integer[] not null,
    job_ids text[] not null,
    scores real[] not null,
    reasons text[],
    reason_job_ids text[],
    reason_attributes text[],
    reason_values text[]
) partition by list (side);
-- A row that fits a page stays there, uncompressed.
create table jobrec_store.lists_0 partition of jobrec_store.lists for values in (0) with (toast_tuple_target = 8160);
create table jobrec_store.lists_1 partition of jobrec_store.lists for values in (1) with (toast_tuple_target = 8160);
create index on jobrec_store.lists (list, owner);
-- An attribute's value can be too long for a B-tree.
create index on jobrec_store.lists using hash (value) where value is not null;

create view jobrec_store.entries as
select (select run_date from jobrec_store.night), list, owner, value, entry.*
from jobrec_store.lists,
    unnest(ranks, job_ids, scores, reasons, reason_job_ids, reason_attributes, reason_values)
    as entry (rank, job_id, score, reason, reason_job_id, reason_attribute, reason_value)
where side = (select side from jobrec_store.night);

create view jobrec.night as
select run_date, revision, loaded_at from jobrec_store.night where revision is not null;

create view jobrec.recommendations as
select run_date, owner as user_id, rank, job_id, score, reason, reason_job_id, reason_attribute, reason_value
from jobrec_store.entries where list = 'recommendations';

create view jobrec.similar_jobs as
select run_date, owner as job_id, rank, job_id as similar_job_id, score
from jobrec_store.entries where list = 'similar_jobs';

create view jobrec.default_list as
select run_date, rank, job_id, score from jobrec_store.entries where list = 'default_list';

create view jobrec.default_list_by_attribute as
select run_date, owner as attribute, value, rank, job_id, score
from jobrec_store.entries where list = 'default_list_by_attribute';
