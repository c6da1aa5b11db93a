"""The tables `[[references]]`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from scoring.spec.data import Data
from scoring.spec.section import Name, Names, Section, repeats
from scoring.spec.split import SplitDesign


class Reference(Section):
    name: Name
    model: Literal[
        "constant", "linear", "polynomial", "knn", "boosting", "last", "seasonal", "trend"
    ]
    k: int | None = Field(None, ge=1, le=1_000)
    degree: int | None = Field(None, ge=1, le=30)
    inputs: Annotated[Names, Field(min_length=1)] | None = None

    @property
    def forecasts(self) -> bool:
        """Whether it goes by the series' own past, and not by inputs."""
        return self.model in ("last", "seasonal", "trend")


def reference_problems(
    references: list[Reference], data: Data, split: SplitDesign
) -> Iterator[str]:
    """A sentence for each reference model whose keys or inputs are wrong."""
    yield from repeats("references", (reference.name for reference in references))
    for reference in references:
        subject = f"In references, “{reference.name}”"
        for key, model in (("k", "knn"), ("degree", "polynomial")):
            given = getattr(reference, key) is not None
            if reference.model == model and not given:
                yield f"{subject} needs the key {key}."
            if reference.model != model and given:
                yield f"{subject} has the key {key}, which only the model “{model}” takes."
        if reference.forecasts and split.kind != "time":
            yield f"{subject} forecasts, so it needs a split by time."
        if reference.forecasts and reference.inputs:
            yield f"{subject} goes by the time alone, so it takes no inputs."
        for name in reference.inputs or ():
            if name not in data.inputs:
                yield f"{subject} uses “{name}”, which is not in data.inputs."
