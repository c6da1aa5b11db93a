"""Keeping the outcomes that came after a competition's table."""

import io
from collections.abc import Iterable
from functools import reduce
from itertools import chain

import numpy as np
import pandas as pd

from competition.core.storage import load, store
from competition.definition.models import Competition, UploadedOutcomes
from scoring.splits.layout import UPLOADED


def uploaded_to(*competitions: Competition | None) -> pd.DataFrame | None:
    """As `scoring.splits.later` takes them. Where two have a row's outcome, the first decides."""
    rows = (UploadedOutcomes.objects.filter(competition=one) for one in competitions if one)
    each = [pd.read_parquet(io.BytesIO(load(kept.file))) for kept in chain(*rows)]
    return reduce(pd.DataFrame.combine_first, each) if each else None


def uploaded_for(competition: Competition) -> pd.DataFrame | None:
    """What its split takes: its own, and for a round those that its whole was cloned with."""
    return uploaded_to(competition, competition.whole)


def keep_uploaded(competition: Competition, new: pd.DataFrame) -> None:
    """Add to those that it has. Call it with the competition locked."""
    if (earlier := uploaded_to(competition)) is not None:
        new = new.combine_first(earlier)
    file = store("splits", new.to_parquet())
    UploadedOutcomes.objects.filter(competition=competition).delete()
    UploadedOutcomes.objects.create(competition=competition, file=file)


def copy_uploaded(sources: Iterable[Competition], copy: Competition) -> None:
    """A clone or a later round has them from its start, so no prediction is too late for them."""
    if (uploaded := uploaded_to(*sources)) is not None:
        keep_uploaded(copy, uploaded.assign(**{UPLOADED: np.nan}))
