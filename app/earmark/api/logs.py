"""Logs as one JSON object a line, on standard error."""

import asyncio
import logging
import select
import sys
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

FLUSH_SECONDS = 0.05
_ATOMIC_BYTES = getattr(select, "PIPE_BUF", 512)
"""A write up to this size is not mixed with another worker's."""

CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": f"{__name__}.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"earmark": {"level": "INFO"}},
}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {"request_id": record.request_id} if hasattr(record, "request_id") else {}
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        return _line(record.levelname.lower(), record.getMessage(), fields).decode()


class AccessLog:
    """A line per request. They are written several at a time, as a write costs more than a line."""

    def __init__(self) -> None:
        self._lines = bytearray()

    def add(self, fields: dict[str, Any]) -> None:
        line = _line("info", "request", fields) + b"\n"
        if not self._lines:
            asyncio.get_running_loop().call_later(FLUSH_SECONDS, self.flush)
        elif len(self._lines) + len(line) > _ATOMIC_BYTES:
            self.flush()
        self._lines += line

    def flush(self) -> None:
        lines, self._lines = self._lines, bytearray()
        with suppress(OSError):  # A full disk or a closed pipe must not fail a request.
            sys.stderr.write(lines.decode())


def _line(level: str, message: str, fields: dict[str, Any]) -> bytes:
    return orjson.dumps({"time": datetime.now(UTC), "level": level, "message": message, **fields})
