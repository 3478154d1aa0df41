import os
from dataclasses import dataclass
from typing import Literal, NamedTuple

ProviderName = Literal["openrouter", "chatopenai", "ollama", "llamacpp"]
Rehearsal = Literal["rehearsal", "corrects", "stubborn"]


class Provider(NamedTuple):
    key: str | None
    model: str
    base_url: str | None = None


PROVIDERS: dict[ProviderName, Provider] = {
    "openrouter": Provider("OPENROUTER_API_KEY", "openai/gpt-4o-mini", "https://openrouter.ai/api/v1"),
    "chatopenai": Provider("OPENAI_API_KEY", "gpt-4o-mini"),
    "llamacpp": Provider(None, "default", "http://127.0.0.1:8080/v1"),
    "ollama": Provider(None, "llama3.1"),
}


@dataclass(frozen=True)
class Endpoint:
    """It is a task's argument, and so recorded. The key is therefore read where the task runs."""

    provider: ProviderName
    model: str
    temperature: float | None
    base_url: str | None

    def missing_key(self) -> str | None:
        """The variable that must be set and is not. A server of one's own, such as vLLM, may need no key."""
        key = PROVIDERS[self.provider].key
        if key is None or (self.provider == "chatopenai" and self.base_url):
            return None
        return None if os.environ.get(key) else key


#: Who answers the agents' questions.
Responder = Rehearsal | Endpoint
