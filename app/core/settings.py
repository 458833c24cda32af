"""Settings, each read from the environment variable FERA_<NAME>."""

import re
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.core.text import Email

_DATABASE_URL = re.compile(r"postgres(ql)?(\+psycopg)?://.*|sqlite:///[^:].*")
_SMTP_URL = re.compile(
    r"(smtps?|smtp\+starttls)://([^/?#]+@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?/?"
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FERA_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Path("fera-data")
    database_url: SecretStr | None = None
    storage_url: Annotated[str | None, Field(pattern=r"^s3://.+")] = None
    public_url: Annotated[str, Field(pattern=r"^https?://[^/\s?#]+/?$")] = "http://127.0.0.1:8000"
    site_name: str = "FERA portal"
    contact: Email | None = None
    client_source: str = ""
    smtp_url: SecretStr | None = None
    mail_from: str = ""
    trusted_proxies: str = ""
    metrics_token: SecretStr | None = None
    max_data_bytes: Annotated[int, Field(gt=0)] = 20 * 2**30

    @field_validator("public_url")
    @classmethod
    def _without_final_slash(cls, url: str) -> str:
        return url.rstrip("/")

    @field_validator("database_url")
    @classmethod
    def _names_a_database(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not _DATABASE_URL.fullmatch(url.get_secret_value()):
            raise ValueError("must look like postgresql://user:password@host/database")
        return url

    @field_validator("trusted_proxies")
    @classmethod
    def _lists_addresses(cls, proxies: str) -> str:
        """Refuses host names: they match nothing, so all visitors would share one limit."""
        try:
            for proxy in proxies.split(",") if proxies else ():
                ip_network(proxy.strip())
        except ValueError:
            raise ValueError("must list IP addresses or networks, with commas between") from None
        return proxies

    @field_validator("smtp_url")
    @classmethod
    def _names_a_mail_server(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not _SMTP_URL.fullmatch(url.get_secret_value()):
            raise ValueError("must look like smtp://user:password@host:587, or start with smtps://")
        if url and not unquote(url.get_secret_value()).isascii():
            raise ValueError("must have a user name and password of ASCII characters")
        return url

    @property
    def public_host(self) -> str:
        return urlsplit(self.public_url).hostname or ""

    @property
    def sender(self) -> str:
        is_domain = re.fullmatch(r"[\w.-]*[a-z]", self.public_host)
        return self.mail_from or f"fera-portal@{self.public_host if is_domain else 'localhost'}"

    @property
    def uses_tls(self) -> bool:
        return self.public_url.startswith("https://")
