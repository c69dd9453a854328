-- One row per wished value and term that it asks for: the value itself, or one of its words.
with wished as (
    select * from tags semi join wish_periods using (tag_no)
), asked as (
    select tag_no, hash(attribute, value) as term from wished
    union
    select tag_no, hash(word) from (select tag_no, unnest(words(value)) as word from wished)
)
select tag_no, term_no, idf as weight from asked join terms using (term)
