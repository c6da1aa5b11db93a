"""The examples' tables. A generated one is drawn afresh, and secretly, when the seed is None."""

from importlib.resources import files

import numpy as np
import pandas as pd

# Share of rides, base wait in minutes, and drivers.
NEIGHBOURHOODS = {
    "Centre": (0.35, 3, 50),
    "Campus": (0.30, 4, 35),
    "Riverside": (0.20, 7, 15),
    "Outskirts": (0.15, 9, 10),
}
# Thousands for a square metre, and the noise's sd on the log scale.
DISTRICTS = {"New estate": (3.0, 0.06), "Suburb": (3.4, 0.12), "Old town": (4.2, 0.25)}
# Loaves a day at the start, growth in a year, and the weekend's trade against a weekday's.
BAKERIES = {"Station": (220, 0.02, 0.55), "Market": (140, 0.10, 1.5), "Harbour": (80, 0.25, 1.25)}
RUSH_HOURS = (7, 8, 9, 17, 18, 19)


def gapminder(seed: int | None = None) -> pd.DataFrame:
    """Life expectancy and income by country and year. The data are real, so `seed` is unused."""
    with files(__package__).joinpath("gapminder.csv").open("rb") as source:
        return pd.read_csv(source)


def ride_waits(seed: int | None = None) -> pd.DataFrame:
    """3,000 simulated waits for a ride, by hour and neighbourhood."""
    rng, rides = np.random.default_rng(seed), 3_000
    shares, bases, drivers = np.array(list(NEIGHBOURHOODS.values())).T
    place = rng.choice(len(shares), rides, p=shares)
    hour = rng.integers(24, size=rides)
    usual = bases[place] + np.isin(hour, RUSH_HOURS) * (10 - drivers[place] / 10)
    wait = np.maximum(0.5, rng.normal(usual, 1.5)).round(2)
    names = np.array(list(NEIGHBOURHOODS))[place]
    return pd.DataFrame({"hour": hour, "neighbourhood": names, "wait": wait})


def sine(seed: int | None = None) -> pd.DataFrame:
    """1,000 points of y = sin(x) + normal noise with sd 0.3, and their noiseless `truth`."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 2 * np.pi, 1_000).round(4)
    truth = np.sin(x)
    return pd.DataFrame({"x": x, "y": rng.normal(truth, 0.3).round(4), "truth": truth})


def card_fraud(seed: int | None = None) -> pd.DataFrame:
    """12,000 simulated card payments, of which about 2% are `fraud`."""
    rng, payments = np.random.default_rng(seed), 12_000
    amount = rng.lognormal(3.4, 1.0, payments).round(2)
    hour, recent = rng.integers(24, size=payments), rng.poisson(0.8, payments)
    distance = rng.lognormal(2.0, 1.2, payments).round(1)
    online = rng.random(payments) < 0.35
    risk = -12.4 + np.log(amount) + 0.9 * np.log1p(distance) + recent
    risk += 0.6 * online + 3.0 * (online & (hour < 6))
    fraud = rng.random(payments) < 1 / (1 + np.exp(-risk))
    return pd.DataFrame(
        {
            "amount": amount,
            "hour": hour,
            "distance": distance,
            "recent": recent,
            "channel": np.where(online, "online", "shop"),
            "fraud": np.where(fraud, "yes", "no"),
        }
    )


def house_prices(seed: int | None = None) -> pd.DataFrame:
    """2,000 simulated prices in thousands, whose noise grows with the price and by district."""
    rng, houses = np.random.default_rng(seed), 2_000
    rates, spreads = np.array(list(DISTRICTS.values())).T
    place = rng.integers(len(DISTRICTS), size=houses)
    area, age = rng.lognormal(4.6, 0.35, houses).round(), rng.integers(80, size=houses)
    price = rates[place] * area * np.exp(rng.normal(-age / 250, spreads[place]))
    names = np.array(list(DISTRICTS))[place]
    return pd.DataFrame({"area": area, "age": age, "district": names, "price": price.round(1)})


PIXELS = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]


def digits(seed: int | None = None) -> pd.DataFrame:
    """scikit-learn's 8 × 8 images of handwritten digits. `seed` is unused."""
    from sklearn.datasets import load_digits

    images, labels = load_digits(return_X_y=True)
    return pd.DataFrame(images.astype(int), columns=PIXELS).assign(digit=labels)


def bread_sales(seed: int | None = None) -> pd.DataFrame:
    """Three years of simulated daily sales at three bakeries, whose trade drifts for weeks."""
    rng, days = np.random.default_rng(seed), pd.date_range("2022-01-01", "2024-12-31")
    years, shops = np.arange(len(days)) / 365.25, []
    for shop, (start, growth, weekend) in BAKERIES.items():
        drift = np.convolve(rng.normal(0, 0.015, len(days)), 0.96 ** np.arange(100))[: len(days)]
        usual = start * (1 + growth * years) * np.where(days.day_of_week >= 5, weekend, 1)
        loaves = rng.poisson(usual * np.exp(drift - 0.15 * np.cos(2 * np.pi * years)))
        shops.append(pd.DataFrame({"date": days, "shop": shop, "loaves": loaves}))
    return pd.concat(shops, ignore_index=True)
