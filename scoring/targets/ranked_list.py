"""Up to k labels for each row, the likeliest first. An outcome is one label, or a list of them."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_string_dtype

from scoring.arrays import Bools, Boosting, Floats, Ints, Model, Values
from scoring.errors import BadInput
from scoring.metrics.lists import average_precisions
from scoring.predictions.choosing import prediction_field
from scoring.predictions.values import PredictionFile
from scoring.solution_file import SolutionFile
from scoring.spec import Spec
from scoring.tables.cells import Cells, cells_of, is_empty
from scoring.tables.labels import as_labels
from scoring.targets.class_outcomes import boosted_classifier
from scoring.targets.label_lists import LabelLists, most_voted
from scoring.targets.target import AnsweredRow, HistogramBar, Target, Wording
from scoring.wording import count_of, format_number, listed, quoted

MAX_LABELS = 1_000  # in one outcome
MAX_CELLS = 50_000_000  # rows, times the labels of the longest outcome
LARGEST_CODE = 2.0**52
BARS = 20
RANKED, BOOSTED = 200, 40  # the commonest labels, among which those models choose
MAX_PAIRS = 50_000  # of a row and a label, to fit boosted trees on
CANDIDATES = 4  # times k: the labels that a running vote keeps for each row


class RankedList(Target):
    title = "A ranked list"
    gives_labels = True
    lists = True
    neighbors = 25

    @property
    def k(self) -> int:
        return int(self.metric.arguments["k"])

    @property
    def wording(self) -> Wording:
        return Wording(
            "Commonest labels",
            "Linear model",
            instruction=(
                f"Give up to {count_of(self.k, 'label')} in one cell, separated by spaces, "
                "the likeliest first."
            ),
            crowd="vote",
            crowd_note=(
                " A label in place i of a list gets 1 / i of a vote. "
                f"As entries are added, each row keeps its {CANDIDATES * self.k} leading labels."
            ),
            miss="1 − the entries' average precision",
            belief="The entries' average precision",
        )

    # Outcomes

    @cached_property
    def _known(self) -> pd.Series:
        """The training rows' labels, by their codes."""
        if self.training is None:
            return pd.Series([], dtype="str")
        lists = _lists(self.training[self.outcome])
        labels = pd.Series(pd.array(lists.labels, dtype="str"), index=lists.codes)
        return labels[~labels.index.duplicated()]

    def check(self, rows: pd.DataFrame, spec: Spec) -> None:
        subject, outcomes = f"The outcome “{self.outcome}”", rows[self.outcome]
        self._require_room(_lists(outcomes))
        if len(self._known) < 2:
            raise BadInput(f"{subject} has only one label in the training rows.")
        if name := _label_with_spaces(outcomes):
            raise BadInput(
                f"{subject} seems to have labels with spaces in them, such as {quoted(name)}. "
                "Spaces separate the labels of a list, so replace those within a label by “_”. "
                "If it is a list, put commas between its labels."
            )

    def _require_room(self, lists: LabelLists) -> None:
        longest = int(lists.lengths.max(initial=0))
        if longest > (most := min(MAX_LABELS, MAX_CELLS // max(len(lists.lengths), 1))):
            raise BadInput(
                f"The outcome “{self.outcome}” has a list of {longest:,} labels. "
                f"In a table of this size, one can have at most {most:,}."
            )

    def encode(self, rows: pd.DataFrame) -> Values:
        return _lists(rows[self.outcome]).as_sets()

    def written(self, outcomes: pd.Series) -> pd.Series:
        texts = pd.array(_lists(outcomes).as_text(), dtype="str")
        return pd.Series(texts, index=outcomes.index, name=outcomes.name).where(outcomes.notna())

    def correction(self, text: str) -> str:
        if not (labels := str(LabelLists.of(cells_of([text])).as_text()[0])):
            raise ValueError("one or more labels, separated by spaces")
        return labels

    def read_solution(self, file: SolutionFile) -> tuple[Self, Values, Bools]:
        cells = file.column(self.outcome)
        self._require_room(lists := LabelLists.of(cells))
        # Its labels must be known, or one such as “None” would be taken for a missing prediction.
        labels = pd.array(lists.labels, dtype="str")
        known = self.learn(pd.DataFrame({self.outcome: labels}))
        return known, lists.as_sets(), is_empty(cells)

    def distribution(self, training: Values, hidden: Values) -> list[HistogramBar]:
        """The commonest labels, each with the share of the rows that have it."""
        common = _commonest(training, training != 0, BARS)

        def share(side: Values, code: int) -> float:
            return float((side == code).sum() / len(side))

        return [
            HistogramBar(self._known[c], None, None, share(training, c), share(hidden, c))
            for c in common
        ]

    def as_categories(self, outcome: Values) -> Ints:
        """Each different list is one."""
        return np.unique(outcome, axis=0, return_inverse=True)[1]

    def agreement(self, one: Values, other: Values, orders: Ints) -> Floats:
        """The share of pairs with the same labels, judged by the sums of their codes."""
        return np.asarray((other.sum(axis=1)[orders] == one.sum(axis=1)).mean(axis=1))

    # Files

    def read(self, file: PredictionFile) -> Values:
        keep = "the labels in one column, separated by spaces"
        cells = prediction_field(file, self.outcome, fits=self._start_well, keep=keep).cells
        lists = LabelLists.of(cells)
        values = lists.padded(self.k)
        if (doubtful := lists.lengths < 2).any():
            file.gaps(cells, doubtful & ~self._are_known(values[:, 0]))
        if longer := int((lists.lengths > self.k).sum()):
            file.hints.append(
                f"Only the first {count_of(self.k, 'label')} of a list can count, "
                f"so the rest were ignored in {count_of(longer, 'row')}."
            )
        unknown = ~self._are_known(lists.codes)
        if len(self._known) and 2 * unknown[lists.entries].sum() > len(lists.entries):
            examples = [quoted(label) for label in lists.labels.filter(unknown)[:3].to_pylist()]
            file.hints.append(
                f"Most of your labels, such as {listed(examples)}, are not among the outcome's. "
                f"Give labels such as {quoted(self._known.iloc[0])}, not their codes or scores."
            )
        return values

    def _start_well(self, cells: Cells) -> Bools:
        return self._are_known(LabelLists.of(cells).padded(1)[:, 0])

    def _are_known(self, codes: Values) -> Bools:
        return pd.Index(codes).isin(self._known.index)

    def hints(self, sample: Values) -> list[str]:
        ordered = np.sort(sample, axis=1)
        if ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != 0)).any():
            return ["Some lists repeat a label. It counts once, so another could take its place."]
        if len(self._known) >= self.k and not sample[:, -1].any():
            return [f"No list has {self.k} labels. A further guess can only raise your score."]
        return []

    def cells(self, prediction: Values) -> list[Any]:
        return [" ".join(self._known[prediction[prediction != 0]])]

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.k,)

    def to_floats(self, predicted: Values) -> Floats:
        """At most 1, or the codes would drown other outcomes' predictions in a sketch."""
        return predicted / LARGEST_CODE

    def from_floats(self, numbers: Floats) -> Values:
        return (numbers * LARGEST_CODE).astype(np.int64)

    # Reference models

    def _credits(self, outcome: Values) -> Floats:
        """What each label earns in first place: less, the more labels its row has."""
        present = outcome != 0
        return np.asarray(present / present.sum(axis=-1, keepdims=True).clip(1, self.k))

    def constant(self, outcome: Values, name: str = "") -> Values:
        common = _commonest(outcome, self._credits(outcome), self.k)
        return np.pad(common, (0, self.k - len(common)))

    def from_neighbors(self, near: Values) -> Values:
        codes, credits = (values.reshape(len(near), -1) for values in (near, self._credits(near)))
        return most_voted(codes, credits, self.k)[0]

    def fit(self, x: Floats, outcome: Values, boosting: Boosting | None) -> Model:
        """The commonest labels, in the order of what the model expects each to earn."""
        credits = self._credits(outcome)
        labels = _commonest(outcome, credits, max(self.k, BOOSTED) if boosting else RANKED)
        places = pd.Index(labels).get_indexer(pd.Index(outcome.ravel())).reshape(outcome.shape)
        found = places >= 0
        rows, places, credits = np.nonzero(found)[0], places[found], credits[found]
        if boosting:
            pairs = np.random.default_rng(0).permutation(len(rows))[:MAX_PAIRS]
            trees = boosted_classifier(len(labels), boosting)
            trees.fit(x[rows[pairs]], places[pairs], credits[pairs])
            labels, expected = labels[trees.classes_], trees.predict_proba
        else:
            from sklearn.linear_model import Ridge

            earned = np.zeros((len(x), len(labels)))
            earned[rows, places] = credits
            expected = Ridge().fit(x, earned).predict

        def predict(x: Floats) -> Values:
            scores = expected(x).reshape(len(x), -1)[:, : len(labels)]
            best = np.argsort(-scores, axis=1, kind="stable")[:, : self.k]
            return np.pad(labels[best], ((0, 0), (0, self.k - best.shape[1])))

        return predict

    # The debrief

    def add_entry(self, total: Values | None, predicted: Values) -> Values:
        """The total has each row's leading codes, and their votes."""
        votes = np.broadcast_to(1 / np.arange(1, self.k + 1), predicted.shape)
        own = np.stack([predicted, votes], axis=1)
        both = own if total is None else np.concatenate([total, own], axis=2)
        return np.stack(most_voted(both[:, 0], both[:, 1], CANDIDATES * self.k), axis=1)

    def combined(self, total: Values, entries: int) -> Values:
        return total[:, 0, : self.k].astype(np.int64)

    def answers(self, outcome: Values, predicted: Values) -> tuple[Values, Values]:
        return average_precisions(outcome, predicted, self.k), np.ones(len(outcome))

    def describe_miss(self, who: str, row: AnsweredRow) -> str:
        if row.high:
            said = f"{who} had an average precision of {format_number(row.mean)}"
        else:
            said = f"{who} listed nothing right"
        return f"it was {quoted(str(row.actual))}, and {said}."


def _lists(outcomes: pd.Series) -> LabelLists:
    texts = outcomes if is_string_dtype(outcomes) else as_labels(outcomes)
    cells = pa.chunked_array(pa.array(texts.astype("str").fillna(""))).combine_chunks()
    return LabelLists.of(cells.cast(pa.string()))


def _commonest(outcome: Values, votes: Values, count: int) -> Values:
    """Up to `count` codes, by their votes over all rows."""
    present = outcome != 0
    codes = most_voted(outcome[present][None], votes[present][None] * 1.0, count)[0]
    return np.asarray(codes[codes != 0])


def _label_with_spaces(outcomes: pd.Series) -> str:
    """An outcome such as “New York”, or "" if the outcomes with several words are lists.

    The labels of real lists turn up alone, or in other company. A name recurs, has a word of its
    own, and has no word that is a whole outcome.
    """
    counts = as_labels(outcomes).value_counts()
    lists = _lists(counts.index.to_series())
    several = lists.lengths > 1

    def with_any(labels: Bools) -> Bools:
        return np.bincount(lists.rows, labels[lists.entries], len(counts)) > 0

    own = np.bincount(lists.entries) == 1
    alone = np.bincount(lists.entries, ~several[lists.rows]) > 0
    names = with_any(own) & ~with_any(alone) & (counts >= 5) & ~counts.index.str.contains("[,;|]")
    return str(counts.index[names][0]) if 2 * counts[names].sum() > counts[several].sum() else ""
