"""How this installation is set up: environment variables, or the file that `seenit setup` saves."""

import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, DotEnvSettingsSource, SettingsConfigDict

from bot.errors import UserError
from bot.github.auth import Credentials

CREDENTIALS_FILE = "credentials.env"
_ADDRESS = r"https?://(?:[\w.-]+|\[[\da-fA-F]*:[\da-fA-F:.]+\])(?::\d{1,5})?(?:[/?][^#]*)?"
_BROKER_VARIABLES = AliasChoices("SEENIT_BROKER_URL", "REDIS_URL")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SEENIT_", env_ignore_empty=True, extra="ignore")

    home: Path = Field(default_factory=lambda: user_data_path("seenit", appauthor=False))
    database_url: Annotated[SecretStr | None, Field(validation_alias="DATABASE_URL")] = None
    broker_url: Annotated[SecretStr | None, Field(validation_alias=_BROKER_VARIABLES)] = None
    webhook_secret: SecretStr | None = None
    github_token: SecretStr | None = None
    app_id: str | None = None
    app_private_key: SecretStr | None = None
    github_api_url: str = "https://api.github.com"
    dry_run: bool = False
    admin_password: SecretStr | None = None
    metrics_token: SecretStr | None = None
    worker_threads: int = Field(4, ge=1, le=64)
    cached_models: int | None = Field(None, ge=1)
    write_interval: float = Field(1.05, ge=0)
    reviewer_url: SecretStr | None = None  # its path or query may hold a key
    reviewer_model: str | None = None
    reviewer_key: SecretStr | None = None
    reviewer_cap: int = Field(200, ge=0)
    reviewer_timeout: float = Field(20, gt=0, le=600)

    @field_validator("reviewer_url", "reviewer_key")
    @classmethod
    def _is_one_word(cls, value: SecretStr | None) -> SecretStr | None:
        """Anything else would be refused by the HTTP client, in an error that quotes it."""
        text = (reveal(value) or "").strip()
        if not re.fullmatch("[!-~]*", text):
            raise ValueError("it must be one word of ASCII characters")
        return SecretStr(text) if text else None

    @field_validator("reviewer_url")
    @classmethod
    def _is_an_address(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not re.fullmatch(_ADDRESS, value.get_secret_value()):
            raise ValueError("write it like https://HOST/v1, and give any key in SEENIT_REVIEWER_KEY")
        return value

    @property
    def credentials(self) -> Credentials:
        return Credentials(self.github_api_url, reveal(self.github_token), self.app_id, reveal(self.app_private_key))

    @property
    def github_site(self) -> str:
        address = urlsplit(self.github_api_url)
        return f"{address.scheme}://{address.netloc.removeprefix('api.')}"

    @property
    def is_scaled_out(self) -> bool:
        """Whether other processes do the work. Without both a shared database and a broker they cannot."""
        return bool(self.database_url and self.broker_url)

    def with_any_token(self) -> "Settings":
        """For commands that a person or a workflow runs. A service never borrows a token that was meant for gh."""
        token = reveal(self.github_token) or os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
        return self.model_copy(update={"github_token": SecretStr(token) if token else None})


def reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


def load_settings() -> Settings:
    try:
        settings = Settings(_env_file=Settings().home.expanduser() / CREDENTIALS_FILE)
    except ValidationError as error:
        first = error.errors()[0]
        name, mistake = str(first["loc"][0]).upper(), first["msg"].removeprefix("Value error, ")
        raise UserError(f"SEENIT_{name} is wrong: {mistake}") from None
    if bool(settings.app_id) != bool(settings.app_private_key):
        raise UserError("A GitHub App needs both SEENIT_APP_ID and SEENIT_APP_PRIVATE_KEY, and only one is set")
    return settings.model_copy(update={"home": settings.home.expanduser()})


def overridden_credentials(settings: Settings) -> str | None:
    """A warning if the environment replaces something that `seenit setup` saved. It holds names, and no value."""
    file = settings.home / CREDENTIALS_FILE
    saved, names = DotEnvSettingsSource(Settings, env_file=file)(), []
    for field in ("app_id", "app_private_key", "webhook_secret", "github_api_url"):
        name = f"SEENIT_{field.upper()}"
        given, kept = os.environ.get(name), saved.get(field)
        if field == "app_private_key" and given and kept:  # its line breaks can be written in two ways
            given, kept = (key.replace("\\n", "\n").strip() for key in (given, kept))
        if given and kept and given != kept:
            names.append(name)
    if not names:
        return None
    return f"The environment overrides {', '.join(names)} in {file}. Unset the variable, or correct the file."
