"""Session ids, which are secrets, and the keys that stand for them in the database."""

import hashlib
import secrets
import time

_CLOCK_DIGITS = 11


def new_session_id() -> str:
    """The time in milliseconds, then 160 random bits, in hexadecimal."""
    return f"{time.time_ns() // 1_000_000:0{_CLOCK_DIGITS}x}{secrets.token_hex(20)}"


def session_key(session_id: str) -> str:
    """A name for the session from which its id cannot be had.

    It keeps the id's time, so that the rows of open conversations share a few pages on disk.
    """
    clock = session_id[:_CLOCK_DIGITS]
    return (clock if clock.isascii() and clock.isalnum() else "") + _digest(session_id)


def user_key(database_id: str, user_id: str) -> str:
    """A short name for a user, and all that is left of an erased one."""
    return _digest(database_id + user_id)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
