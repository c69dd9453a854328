-- One of the lower-cased `texts`, in order, in UTC: as a certain time, or read with the day and with the month first.
with tidy as (
    select
        text,
        text
            .regexp_replace('^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?[(\[].*[)\]]', '', 'g')
            .regexp_replace('^((?:19|20)\d\d)(\d\d)(\d\d)[t ]?(\d\d)(\d\d)(\d\d)(z|[+-]\d+)?$', '\1-\2-\3 \4:\5:\6\7')
            .regexp_replace('^(20\d\d)(\d\d)(\d\d)[t ]?(\d\d)(\d\d)$', '\1-\2-\3 \4:\5')
            .regexp_replace('(\d)(st|nd|rd|th)\b', '\1')
            .regexp_replace('(\d) ?[時시] ?(\d+) ?[分분] ?(\d+) ?[秒초]', '\1:\2:\3')
            .regexp_replace('(\d) ?[時시] ?(\d+) ?[分분]', '\1:\2')
            .regexp_replace('[年月日년월일]', ' ', 'g')
            .regexp_replace('(?:午前|오전|上午) ?([\d:]+)', ' \1 am')
            .regexp_replace('(?:午後|오후|下午) ?([\d:]+)', ' \1 pm')
            .regexp_extract(
                '^(.*?)(?:(?:[t ,_]+| at )(\d\d?):(\d\d?)(?::(\d\d?(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?(.*))?$',
                ['day', 'hour', 'minute', 'second', 'half', 'zone']
            ) as part
    from texts
),

parts as (
    select
        text,
        if(regexp_matches(text, '^\d+(\.\d+)?$'), try_cast(text as double), null) as number,
        part.day.regexp_replace('[-/., ]+', ' ', 'g').trim().replace('sept ', 'sep ') as day,
        coalesce(try_cast(part.hour as int), 0) as written_hour,
        case
            when part.half = '' then written_hour
            when written_hour <= 12 then written_hour % 12 + if(part.half = 'p', 12, 0)
        end as hour,
        try_cast(
            printf('%d:%02d:%s', hour, coalesce(try_cast(part.minute as int), 0),
                coalesce(nullif(replace(part.second, ',', '.'), ''), '0'))
            as time
        ) as clock,
        part.zone as zone,
        regexp_extract(zone, '^(?:utc|gmt)? ?([+-])(\d\d?):?(\d\d)?(?: [a-z]+)?$', ['sign', 'hours', 'minutes']) as shift,
        -- CST, IST and BST each name several zones, so they stay unread.
        coalesce(
            try_cast(shift['sign'] || '1' as int)
            * (60 * try_cast(shift['hours'] as int) + coalesce(try_cast(shift['minutes'] as int), 0)),
            60 * map {
                'z': 0, 'utc': 0, 'gmt': 0, 'cet': 1, 'cest': 2, 'jst': 9, 'kst': 9,
                'edt': -4, 'est': -5, 'cdt': -5, 'mdt': -6, 'mst': -7, 'pdt': -7, 'pst': -8
            }[zone]
        ) as minutes_east
    from tidy
),

days as (
    select
        *,
        case
            when regexp_matches(day, '^\d{4} ') then try_strptime(day, ['%Y %m %d', '%Y %b %d'])
            when regexp_matches(day, '^(19|20|99)\d{6}$') then try_strptime(day, '%Y%m%d')
            when regexp_matches(day, ' \d{4}$') then try_strptime(day, ['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y'])
            else try_strptime(day, '%d %b %y')
        end as certain_day,
        if(regexp_matches(day, ' \d{4}$'), try_strptime(day, '%d %m %Y'), null) as day_first,
        if(regexp_matches(day, ' \d{4}$'), try_strptime(day, '%m %d %Y'), null) as month_first,
        case getvariable('day_first')::boolean when true then day_first when false then month_first end as declared_day,
        -- Spreadsheets count days.
        if(number between 20000 and 80000, timestamp '1899-12-30' + to_seconds(round(number * 86400)), null) as serial
    from parts
),

readings as (
    select
        text,
        number,
        list_transform(
            [coalesce(serial, certain_day::date + clock, declared_day::date + clock), day_first::date + clock,
                month_first::date + clock],
            lambda local: if(zone = '', make_timestamp(epoch_us(local::timestamptz)), local - to_minutes(minutes_east))
        ) as utc
    from days
)

select
    coalesce(utc[1], case
        when text = 'infinity' then timestamp '9999-12-31'
        when number between 1e8 and 1e10 then make_timestamp((number * 1e6)::bigint)
        when number between 1e11 and 1e13 then make_timestamp((number * 1e3)::bigint)
        when number between 1e14 and 1e16 then make_timestamp(number::bigint)
        when number between 1e17 and 9e18 then make_timestamp(try_cast(text as bigint) // 1000)
    end) as certain,
    if(getvariable('day_first') is null, utc[2], null) as day_first,
    if(getvariable('day_first') is null, utc[3], null) as month_first
from readings
