import pytest

from scoring.examples import EXAMPLES
from scoring.leaks import find_leaks
from scoring.references import predict_reference
from tests.scoring.definitions import example_split


@pytest.mark.parametrize("key", EXAMPLES)
def test_an_example_is_explained_and_raises_no_warning(key):
    split, example = example_split(key), EXAMPLES[key]
    data = split.spec.data
    assert find_leaks(example.table(1), split) == []
    assert list(data.known_because) == data.inputs
    is_fixed = example.table(None).equals(example.table(None))
    assert is_fixed == data.can_be_looked_up == bool(data.credit)


def errors_by_neighbourhood(split, reference):
    rows = split.test_rows()
    losses = (rows.wait - predict_reference(reference, split)) ** 2
    return losses.groupby(rows.neighbourhood).mean()


def test_ride_waits_are_predicted_worst_where_service_is_worst():
    splits = [example_split("ride-waits", seed) for seed in range(10)]
    hour_only, with_place = (
        sum(errors_by_neighbourhood(split, reference) for split in splits) / len(splits)
        for reference in splits[0].spec.references[-2:]
    )
    assert hour_only["Outskirts"] == pytest.approx(25, abs=2)
    assert hour_only.drop("Outskirts").between(3.5, 10.5).all()
    assert with_place.max() == pytest.approx(4.5, abs=0.4)


def test_lgdp_is_the_base_ten_logarithm_of_gdp_per_person():
    table = EXAMPLES["gapminder"].table(None)
    assert list(10**table.lgdp) == pytest.approx(list(table.gdpPercap))


def test_always_no_is_as_accurate_on_card_fraud_as_any_model_and_finds_none():
    split = example_split("card-fraud")
    always_no, *models = (
        split.hidden().evaluate(predict_reference(reference, split)).overall.score
        for reference in split.spec.references
    )
    assert (always_no.score, always_no.also["accuracy"]["score"]) == pytest.approx(
        (0, 0.98), abs=0.004
    )
    for model in models:
        assert model.score > 0.25
        assert model.also["accuracy"]["score"] < always_no.also["accuracy"]["score"] + 0.003


def test_house_prices_reward_intervals_whose_width_follows_the_district():
    split = example_split("house-prices")
    rows, linear = split.test_rows(), split.spec.references[1]
    lower, _, upper = predict_reference(linear, split).T
    assert rows.price.between(lower, upper).mean() == pytest.approx(0.95, abs=0.025)
    widths = (
        (upper - lower)[rows.district == "Old town"],
        (upper - lower)[rows.district == "New estate"],
    )
    assert widths[0].mean() > 3 * widths[1].mean()
