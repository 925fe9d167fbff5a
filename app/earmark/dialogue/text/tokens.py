"""Text cut into words, numbers and signs, in the one form that all matching uses."""

import re
import unicodedata
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
    (?P<number> (?:(?<![\w.])\.)? [0-9]+ (?:[.,][0-9]+)* )
    | (?P<word> w/o\b | w/ | (?:[^\W\d_]|[\u0300-\u036f])+ (?:['’‘`´][^\W\d_]+)* )
    | (?P<minus> (?<![^\s,(])[-−!](?=\w|[$€£]) | != )
    | (?P<hyphen> (?<=[^\W\d])[-‐‑](?=\w) | (?<=\d)-(?=[^\W\d]) )
    | (?P<sign> [<>]= | \.+ | \n | [^\s_'’‘`´"“”«»*\ufe0f\u200b-\u200d\U0001f3fb-\U0001f3ff] )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CLITIC = re.compile(r"'(s|d|ll|m|re|ve)$")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i"})
_APOSTROPHES = str.maketrans("’‘`´", "''''")

_SPELT_OUT = {
    **{
        f"{verb}nt": f"{verb} not"
        for verb in ("do", "does", "did", "is", "are", "was", "were", "have", "has")
    },
    **{f"{verb}nt": f"{verb} not" for verb in ("would", "could", "should", "must", "need")},
    **dict.fromkeys(("cant", "cannot"), "can not"),
    **dict.fromkeys(("im", "ive", "id"), "i"),
    **dict.fromkeys(("–", "—", "−"), "-"),
    **dict.fromkeys(("\n", "…", "!", ";", "。"), "."),
    **dict.fromkeys(("(", ")", "[", "]", "，", "、"), ","),
    **dict.fromkeys(("👎", "❌", "🚫", "⛔", "noo", "nooo"), "no"),
    **dict.fromkeys(("👍", "✅", "👌"), "yes"),
    **{"wont": "will not", "aint": "is not", "dnt": "do not", "nto": "not", "nt": "not"},
    **{"its": "it", "thats": "that", "whats": "what", "lets": "let", "u": "you"},
    **{"yse": "yes", "skp": "skip"},
    **{"w/o": "without", "w/": "with", "&": "and", "/": "or", "≤": "<=", "≥": ">="},
}


class Token(NamedTuple):
    word: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Tokens without case or accents. "Don't" gives "do" and "not"; "I'd" gives "i"."""
    tokens = []
    for match in _TOKEN.finditer(text):
        word = match.group()
        if match.lastgroup == "hyphen":
            continue
        if match.lastgroup == "minus":
            word = "minus"
        elif match.lastgroup == "word":
            word = _plain(word)
        elif not word.strip("."):
            word = "."
        tokens += [Token(part, *match.span()) for part in _SPELT_OUT.get(word, word).split()]
    return tokens


def words(text: str) -> tuple[str, ...]:
    """The words of a phrase, as `tokenize` finds them."""
    return tuple(token.word for token in tokenize(text))


def stem(word: str) -> str:
    """A form that the singular and the plural of an English noun share."""
    if len(word) <= 3:
        return word
    if word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    if len(word) > 3 and word.endswith(("ie", "oe", "che", "she", "sse", "xe")):
        word = word[:-1]
    return f"{word[:-1]}y" if word.endswith("i") else word


def _plain(word: str) -> str:
    word = word.casefold()
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word.translate(_APOSTROPHES))
        word = "".join(each for each in letters if not unicodedata.combining(each))
        word = word.translate(_PLAIN_LETTERS)
    return _CLITIC.sub("", word.replace("`", "'")).replace("'", "")
