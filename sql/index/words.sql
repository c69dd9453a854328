-- Splits a text into words. Japanese, Chinese and Korean runs, which spaces do not divide, become pairs of letters.
create or replace macro words(text) as
    regexp_extract_all(lower(text), '[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー][^\P{L}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]*[+#]*|\pN+')
    || flatten(list_transform(
        regexp_extract_all(text, '[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]+'),
        lambda run: list_transform(range(1, greatest(length(run), 2)), lambda place: substring(run, place, 2))
    ))
