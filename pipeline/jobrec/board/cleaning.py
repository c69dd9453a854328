"""Cleans whole columns of text. What is empty afterwards is null."""

import html
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

# Only real tags go: `List<String>` and `salary <5 or >9` are text.
INLINE_TAGS = (
    r"(?i)</?(a|abbr|b|big|code|em|font|i|mark|s|small|span|strong|sub|sup|u|wbr)(\s+[\w:-]+\s*=[^<>]*|\s*/?)>"
)
BLOCK_TAGS = (
    r"(?is)<!--.*?-->|<!doctype[^<>]*>|</?(article|blockquote|body|br|center|col|colgroup|dd|div|dl|dt|figure|footer"
    r"|h[1-6]|head|header|hr|html|iframe|img|li|link|main|meta|o:p|ol|p|pre|section|table|tbody|td|tfoot|th|thead|tr|ul)"
    r"(\s+[\w:-]+\s*=[^<>]*|\s*/?)>"
)
CODE_BLOCKS = r"(?is)<script\b[^<>]*>.*?</script>|<style\b[^<>]*>.*?</style>"
INVISIBLE = r"\x1b\[[0-9;]*m|[\x{200b}\x{2060}\x{feff}\x{ad}]"
SPACES = r"[\p{Z}\p{Cc}]{2,}|[\p{Cc}\x{2028}\x{2029}]"
NULL_WORDS = pa.array(["", "NULL", "null", r"\N", "NaN", "nan", "#N/A"])
NULL = pa.scalar(None, pa.string())


def _where(texts: pa.Array, wanted: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Most texts need no change, and finding that out is far cheaper than changing them."""
    wanted = wanted.fill_null(False)
    return pc.replace_with_mask(texts, wanted, change(texts.filter(wanted))) if wanted.true_count else texts


def ids(texts: pa.Array) -> pa.Array:
    """Ids stay as they are, but for padding and the `.0` that a column of floats adds."""
    texts = pc.utf8_trim(texts, " \t\r\n\0\xa0\u3000")
    texts = _where(texts, pc.ends_with(texts, ".0"), lambda some: _replace(some, r"^(-?\d{1,15})\.0$", r"\1"))
    return _where(texts, pc.equal(texts, ""), lambda some: pa.nulls(len(some), pa.string()))


def text(texts: pa.Array) -> pa.Array:
    """One line of plain text, in NFKC."""
    texts = _where(texts, pc.match_substring(texts, "&"), _unescape)
    texts = _where(texts, pc.match_substring(texts, "<"), _strip_tags)
    texts = _where(texts, pc.match_substring(texts, "&"), _unescape)  # Escaped HTML has entities of its own.
    texts = _where(texts, pc.invert(pc.string_is_ascii(texts)), lambda some: pc.utf8_normalize(some, "NFKC"))
    texts = pc.utf8_trim_whitespace(_replace(_replace(texts, INVISIBLE, ""), SPACES, " "))
    return pc.if_else(pc.is_in(texts, NULL_WORDS), NULL, texts)


def prose(texts: pa.Array) -> pa.Array:
    """A description is a page, whose scripts and styles are not part of what it says."""
    texts = _where(texts, pc.match_substring(texts, "&lt;"), _unescape)
    return text(_where(texts, pc.match_substring(texts, "<"), lambda some: _replace(some, CODE_BLOCKS, " ")))


def labels(texts: pa.Array) -> pa.Array:
    """Values that are compared: `Tokyo`, ` tokyo ` and `Ｔｏｋｙｏ` are one."""
    distinct = texts.dictionary_encode()
    return pc.utf8_lower(text(distinct.dictionary)).take(distinct.indices)


def _replace(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, replacement)


def _strip_tags(texts: pa.Array) -> pa.Array:
    return _replace(_replace(texts, BLOCK_TAGS, " "), INLINE_TAGS, "")


def _unescape(texts: pa.Array) -> pa.Array:
    """Each distinct entity goes through Python once. One without its semicolon is text, as in `R&D` and `&copy=1`."""
    pieces = pc.split_pattern(_replace(pc.replace_substring(texts, "\0", " "), r"&#?\w{1,31};", "\0\\0\0"), "\0")
    flat = pieces.flatten()

    def decode(entities: pa.Array) -> pa.Array:
        distinct = entities.dictionary_encode()
        return pa.array(map(html.unescape, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)

    flat = _where(flat, pc.match_substring_regex(flat, r"^&#?\w{1,31};$"), decode)
    return pc.binary_join(pa.ListArray.from_arrays(pieces.offsets, flat), "")
