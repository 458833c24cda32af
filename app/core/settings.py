"""Settings, each read from the environment variable FERA_<NAME>."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FERA_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Path("fera-data")
    database_url: SecretStr | None = None
    storage_url: Annotated[str | None, Field(pattern=r"^s3://.+")] = None
    public_url: Annotated[str, Field(pattern=r"^https?://[^/\s?#]+/?$")] = "http://127.0.0.1:8000"
    site_name: str = "FERA portal"
    smtp_url: SecretStr | None = None
    mail_from: str = "fera-portal@localhost"
    trusted_proxies: str = ""
    metrics_token: SecretStr | None = None
    max_data_bytes: int = 20 * 2**30

    @field_validator("public_url")
    @classmethod
    def _without_final_slash(cls, url: str) -> str:
        return url.rstrip("/")

    @field_validator("smtp_url")
    @classmethod
    def _names_a_mail_server(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("smtp://", "smtps://")):
            raise ValueError("must start with smtp:// or smtps://")
        return url

    @property
    def uses_tls(self) -> bool:
        return self.public_url.startswith("https://")
