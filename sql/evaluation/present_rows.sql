-- One row of the file of present lists. The lowest `place` comes first.
with style as (
    select
        count(rank) > 0 as ranked,
        -- Alone, 1,200 could be a thousand and more, so it is no number.
        bool_or(score like '%,%' and not regexp_full_match(score, '-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?')) as decimal_comma
    from checked_lists
), typed as (
    select
        user_id,
        job_id,
        file,
        position,
        reason,
        timezone(getvariable('timezone'), timezone('UTC', starts))::date as run_date,
        if(
            ranked,
            try_cast(rank as double),
            -try_cast(if(decimal_comma, replace(score, ',', '.'), score) as double)
        ) as place
    from checked_lists, style
)
select * replace (coalesce(reason, if(isfinite(place), null, 'no number as rank or score')) as reason) from typed
