"""A class of 30, from roster to gradebook. What is expected is worked out here, with numpy."""

from datetime import datetime

import numpy as np
import pytest

from competition.submissions import deadlines, teams
from tests.support.gradebooks import gradebook, post_points, take_seat, upload_roster
from tests.support.tables import line_predictions, line_table

CANVAS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
IDENTITIES = [[f"Núñez {n:02}, Zoë", f"{900 + n}", f"00{n}", f"zn{n}", "A"] for n in range(30)]
HOST, GUEST, CHOOSER, EXTENDED, TOO_LATE, SILENT, ABSENT, LATE_JOINER = 0, 1, 2, 3, 4, 27, 28, 29


def roster_of(identities):
    lines = [",".join(CANVAS), "    Points Possible,,,,"]
    return "\n".join(lines + [f'"{name}",{",".join(rest)}' for name, *rest in identities])


def test_a_class_of_thirty_goes_from_roster_to_gradebook(room, clock):
    clock("2030-03-01T09:00+00:00")
    upload_roster(room, roster_of(IDENTITIES[:LATE_JOINER]))
    people = {n: take_seat(room, f"Zoë Núñez {n:02}") for n in range(ABSENT)}
    table = line_table(400)
    competition = room.open(
        table,
        split={"hidden": 200, "seed": 7},
        rules={"team_size": 2, "closes": datetime(2030, 3, 8, 17)},
    )
    train, test = people[0].download("train.csv"), people[0].download("test.csv")
    usage = test.merge(room.organizer.download("solution.csv")[["id", "Usage"]]).Usage
    outcome = test.merge(table, on="x").y

    def losses(predicted, part):
        return ((outcome - predicted) ** 2)[usage == part].to_numpy()

    line = np.polyval(np.polyfit(train.x, train.y, 1), test.x)
    references = {"Training mean": (train.y.mean(), 6), "Straight line": (line, 3.5)}
    sent = {n: [] for n in range(30)}

    def send(n, predictions):
        sent[n].append(predictions.y)
        return people[n].submit(predictions)["id"]

    def noisy(seed, noise):
        return line_predictions(test, noise=noise, seed=100 + seed)

    send(HOST, noisy(0, 3))
    send(GUEST, noisy(1, 0.5))
    teams.join(
        access=people[GUEST].access(), invitation=teams.team_of(people[0].access()).invitation
    )
    sent[HOST] = sent[GUEST] = sent[HOST] + sent[GUEST]
    send(CHOOSER, noisy(2, 0.1))
    people[CHOOSER].post(f"/submissions/{send(CHOOSER, noisy(3, 2))}/select")
    send(5, test[["id"]].assign(y=line.round(3)))
    send(6, test[["id"]].assign(y=round(train.y.mean(), 2)))
    for n in (EXTENDED, TOO_LATE, *range(7, SILENT)):
        send(n, noisy(n + 10, 9 if n < 7 else (n - 6) * 0.4))
    send(7, noisy(50, 0.6))
    assert people[SILENT].submit(noisy(0, 0).head(3))["status"] == "rejected"

    clock("2030-03-06T09:00+00:00")
    upload_roster(room, roster_of(IDENTITIES))
    people[LATE_JOINER] = take_seat(room, "Zoë Núñez 29")
    send(LATE_JOINER, noisy(60, 1))
    deadlines.extend(
        actor=room.organizer.user,
        competition=competition,
        student=people[EXTENDED].membership,
        until=datetime.fromisoformat("2030-03-10T17:00+00:00"),
    )
    clock("2030-03-09T09:00+00:00")
    assert people[TOO_LATE].upload(noisy(0, 0)).status_code == 409
    send(EXTENDED, noisy(61, 0.2))
    assert gradebook(room)[0]["Provisional"] == "1 extension still running."
    clock("2030-03-11T09:00+00:00")
    assert room.organizer.post("/competitions/line/reveal").status_code == 200
    assert people[SILENT].submit(noisy(0, 0))["practice"]
    post_points(room, 6, 3.5)

    entries = {
        n: min(own, key=lambda y: losses(y, "Public").mean()) for n, own in sent.items() if own
    }
    entries[CHOOSER] = sent[CHOOSER][1]
    private = {n: losses(entry, "Private") for n, entry in entries.items()}
    scores = [own.mean() for n, own in private.items() if n != GUEST]
    best = min(private.values(), key=np.mean)
    full, to_import = gradebook(room), gradebook(room, "import")
    assert [[row[column] for column in CANVAS] for row in full] == IDENTITIES
    assert list(to_import[0]) == [*CANVAS, "A noisy line points"]
    for n, (row, imported) in enumerate(zip(full, to_import, strict=True)):
        earned = 0
        for name, (predicted, worth) in references.items():
            rounded_copy = (n, name) in {(5, "Straight line"), (6, "Training mean")}
            beaten = n in private and private[n].mean() <= losses(predicted, "Private").mean()
            assert row[f"Reached {name}"] == ("yes" if beaten or rounded_copy else "no"), n
            earned += worth * (beaten or rounded_copy)
        assert float(row["Points"]) == earned
        assert list(imported.values()) == [*IDENTITIES[n], row["Points"]]
        assert (int(row["Submissions"]), row["Provisional"]) == (len(sent[n]), "")
        if n not in private:
            assert row["Private score"] == row["Standard error"] == row["Rank low"] == ""
            continue
        own, rank = private[n], 1 + sum(score < private[n].mean() for score in scores)
        assert float(row["Private score"]) == pytest.approx(own.mean())
        assert float(row["Standard error"]) == pytest.approx(own.std(ddof=1) / np.sqrt(100))
        assert int(row["Rank low"]) <= int(row["Rank"]) == rank <= int(row["Rank high"]) <= 27
        assert (row["Tied with the best"] == "yes") == (row["Rank low"] == "1")
        # Within one standard error of the best is a tie by any method, and beyond five by none.
        behind, se = (own - best).mean(), (own - best).std(ddof=1) / np.sqrt(100)
        if not se < behind < 5 * se:
            assert row["Tied with the best"] == ("yes" if behind <= se else "no")
    assert {row["Points"] for row in full} == {"0", "6", "9.5"}
    assert [row["Status"] for row in full[SILENT:]] == [
        "no scored submission",
        "never joined",
        "scored",
    ]
    assert full[HOST]["Team"] == full[GUEST]["Team"] != full[CHOOSER]["Team"]
