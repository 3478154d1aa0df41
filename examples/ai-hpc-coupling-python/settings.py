from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from providers import PROVIDERS, Endpoint, ProviderName, Responder


class Settings(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    integration: Literal["flowgentic", "direct"] = Field(
        "flowgentic", description="Through the adapter, or on the engine alone"
    )
    batch_size: int = Field(4, gt=0, description="Simulations per cycle")
    budget: int = Field(24, gt=0, description="Simulations in all")
    threshold: float = Field(0.25, ge=0, description="Stop at or below this uncertainty")
    max_cycles: int = Field(8, gt=0, description="Stop after this many cycles")
    compute_workers: int = Field(4, gt=0, description="Slots of the backend compute")
    compute: Literal["threads", "processes", "slurm", "pilot"] = Field(
        "threads", description="Where simulations run"
    )
    failure: bool = Field(True, description="Make one simulation fail once")
    agent_mode: Literal["rehearsal", "corrects", "stubborn", "live"] = Field(
        "rehearsal",
        description="A rehearsal whose planner is right at once, when asked again, or never; or a live model",
    )
    provider: ProviderName | None = Field(
        None, description="For live: openrouter, or with a base URL chatopenai, unless you choose"
    )
    model: str | None = Field(None, min_length=1, description="For live: the model, as its provider names it")
    temperature: float | None = Field(None, ge=0, le=2, description="For live: by default the provider's")
    # Settings are recorded, so the URL may hold no key.
    base_url: str | None = Field(
        None, pattern=r"^https?://[^@?\s]+$", description="For live: another server, such as vLLM"
    )
    pace: float = Field(1, ge=0, le=20, description="Stretch the stand-in delays by this factor")
    output_dir: Path | None = Field(
        None, description="Where campaign_summary.json goes; by default the run's folder"
    )

    @property
    def responder(self) -> Responder:
        if self.agent_mode != "live":
            return self.agent_mode
        provider: ProviderName = self.provider or ("chatopenai" if self.base_url else "openrouter")
        return Endpoint(provider, self.model or PROVIDERS[provider].model, self.temperature, self.base_url)

    @model_validator(mode="after")
    def require_key(self) -> Self:
        key = self.responder.missing_key() if isinstance(self.responder, Endpoint) else None
        if key:
            raise ValueError(
                f"{key} is not set. Set it in the environment, or in a file .env in the workspace."
            )
        return self
