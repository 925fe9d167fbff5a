"""The server's settings, from flags and `EARMARK_*` variables."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from earmark.errors import InputError
from earmark.store.database import DEFAULT_URL

DEFAULT_NAME = "default"

_NAMED = re.compile(r"([\w.-]{1,64})=(.+)")
_ORIGIN = re.compile(r"\*|https?://[^/\s?#*@]+")


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _by_name(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    named: dict[str, str] = {}
    for part in _listed(value):
        match = _NAMED.fullmatch(part)
        name, rest = match.groups() if match else (DEFAULT_NAME, part)
        if name in named:
            raise ValueError(f"two are called {name!r}. Name each, as in a=... and b=...")
        named[name] = rest
    return named


Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Key = Annotated[str | None, Field(repr=False)]


class Settings(BaseSettings):
    """docs/operating.md describes each."""

    model_config = SettingsConfigDict(env_prefix="EARMARK_", env_ignore_empty=True)

    model: Annotated[dict[str, Path], NoDecode, BeforeValidator(_by_name)] = {}
    split: Annotated[dict[str, Weight], NoDecode, BeforeValidator(_by_name)] = {}
    db: str = Field(default=DEFAULT_URL, repr=False)
    archive: Path | None = None
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default=1, ge=1, le=256)
    api_key: Key = None
    admin_key: Key = None
    allow_no_key: bool = False
    origins: Annotated[list[str], NoDecode, BeforeValidator(_listed)] = []
    session_days: float = Field(default=30, gt=0, le=36500)
    max_in_flight: int = Field(default=1024, ge=1)
    reload_seconds: float = Field(default=2, ge=0, le=86400)
    sweep_seconds: float = Field(default=60, gt=0, le=86400)
    access_log: bool = True

    @field_validator("api_key", "admin_key")
    @classmethod
    def _sendable(cls, key: str | None) -> str | None:
        if key is not None and not re.fullmatch(r"[!-~]+", key := key.strip()):
            raise ValueError("a key is made of ASCII letters, digits and marks, with no space")
        return key

    @field_validator("origins")
    @classmethod
    def _as_browsers_send_them(cls, origins: list[str]) -> list[str]:
        origins = [origin.lower().removesuffix("/") for origin in origins]
        for origin in origins:
            if not _ORIGIN.fullmatch(origin):
                raise ValueError(f"{origin!r} is not an origin such as https://shop.example")
        return [re.sub(r"^(http:.*):80$|^(https:.*):443$", r"\1\2", one) for one in origins]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (is_loopback(self.host) or self.api_key or self.allow_no_key):
            raise ValueError(
                f"Serving on {self.host} would be open to anyone who can reach it. "
                "Set EARMARK_API_KEY, or pass --allow-no-key"
            )
        if self.api_key and self.api_key == self.admin_key:
            raise ValueError("EARMARK_API_KEY and EARMARK_ADMIN_KEY must differ")
        names = list(self.model) or [DEFAULT_NAME]
        if stray := self.split.keys() - names:
            raise ValueError(
                f"--split names {min(stray)!r}, but the models are: {', '.join(names)}"
            )
        if self.split and not any(self.split.values()):
            raise ValueError("--split needs a weight above zero")
        return self


def read_settings(**flags: Any) -> Settings:
    """The settings, with each flag that was given in place of its variable."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["loc"]:
            name = str(first["loc"][0])
            source = f"EARMARK_{name.upper()}" if flags.get(name) is None else f"--{name}"
            cause = f"Bad {source}: {cause}"
        raise InputError(f"{cause}.") from None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
