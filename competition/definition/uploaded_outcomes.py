"""Keeping the outcomes that came after a competition's table."""

import io

import numpy as np
import pandas as pd

from competition.core.storage import load, store
from competition.definition.models import Competition, UploadedOutcomes
from scoring.splits.layout import UPLOADED


def uploaded_to(competition: Competition) -> pd.DataFrame | None:
    """As `scoring.splits.later` takes them."""
    kept = UploadedOutcomes.objects.filter(competition=competition).first()
    return pd.read_parquet(io.BytesIO(load(kept.file))) if kept else None


def uploaded_for(competition: Competition) -> pd.DataFrame | None:
    """What its split takes: its own, and for a round those that its whole was cloned with."""
    own = uploaded_to(competition)
    shared = uploaded_to(competition.whole) if competition.whole else None
    return own if shared is None else shared if own is None else own.combine_first(shared)


def keep_uploaded(competition: Competition, new: pd.DataFrame) -> None:
    """Add to those that it has. Call it with the competition locked."""
    if (earlier := uploaded_to(competition)) is not None:
        new = new.combine_first(earlier)
    file = store("splits", new.to_parquet())
    UploadedOutcomes.objects.filter(competition=competition).delete()
    UploadedOutcomes.objects.create(competition=competition, file=file)


def copy_uploaded(original: Competition, copy: Competition) -> None:
    """A clone has them from its start, so no prediction comes too late for them."""
    if (uploaded := uploaded_to(original)) is not None:
        keep_uploaded(copy, uploaded.assign(**{UPLOADED: np.nan}))
