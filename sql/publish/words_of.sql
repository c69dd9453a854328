-- The pieces of a raw row that could be an id: its fields, its words, and the parts of those.
create or replace temp macro words_of(content) as flatten([
    regexp_split_to_array(content, '\s*[,;\t"]\s*'),
    regexp_split_to_array(content, '[\s,;"''\\{}\[\]]+'),
    regexp_split_to_array(content, '[\s,;"''\\{}\[\]|:=&?/]+')
]);

-- In a torn row, which is raw text and not JSON, an id can be joined to its neighbour. A very short id is in every row.
create or replace temp macro holds_within(content, owner, id) as
(owner is null or content not like '{%') and length(id) >= 5 and contains(content, id)
