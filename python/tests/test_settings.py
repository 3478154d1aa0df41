import enum
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pydantic
import pytest

from flowscope import campaign
from flowscope._campaign.program import CampaignProgram


class Lattice(enum.Enum):
    FCC = "fcc"
    BCC = "bcc"


@dataclass
class Plain:
    metal: str
    lattice: Lattice = Lattice.FCC
    cutoff: float = 4.0
    mesh: tuple[int, int] = (2, 2)
    folder: Path | None = None
    solver: Literal["cg", "bfgs"] | None = None
    strains: list[float] = field(default_factory=list)


Model = pydantic.create_model(
    "Model",
    metal=str,
    lattice=(Lattice, Lattice.FCC),
    cutoff=(float, 4.0),
    mesh=(tuple[int, int], (2, 2)),
    folder=(Path | None, None),
    solver=(Literal["cg", "bfgs"] | None, None),
    strains=(list[float], pydantic.Field(default_factory=list)),
)


@pytest.fixture(params=[Plain, Model])
def program(request):
    def run(settings: request.param):
        return settings

    return CampaignProgram(campaign(run))


def test_the_schema_has_choices_and_defaults_and_leaves_none_unset(program):
    schema = program.about()["schema"]
    fields = schema["properties"]
    assert schema["required"] == ["metal"]
    assert (fields["lattice"]["enum"], fields["lattice"]["default"]) == (["fcc", "bcc"], "fcc")
    assert [one["enum"] for one in fields["solver"]["anyOf"]] == [["cg", "bfgs"]]
    assert "default" not in fields["solver"]


def test_json_becomes_the_declared_types(program):
    recorded, issues = program.check(
        {"metal": "Cu", "lattice": "bcc", "mesh": [3, 4], "folder": "out", "strains": [1]}
    )
    made = program.prepare(recorded)[1]()
    assert (issues, "solver" in recorded) == ([], False)
    assert repr([made.lattice, made.mesh, made.folder, made.strains]) == repr(
        [Lattice.BCC, (3, 4), Path("out"), [1.0]]
    )


def test_all_that_is_wrong_is_named(program):
    issues = program.check({"lattice": "hcp", "mesh": [1], "cutoff": "far"})[1]
    assert {issue["path"][0] for issue in issues} == {"metal", "lattice", "mesh", "cutoff"}


def test_a_resume_has_the_default_that_its_run_had(program):
    recorded = program.check({"metal": "Cu"})[0]
    assert repr(recorded["cutoff"]) == "4"
    assert program.prepare(recorded | {"cutoff": 3})[1]().cutoff == 3.0
