"""How much of a liking an interaction is, by its rating, its event type and its weight."""

import polars as pl

from earmark.catalog.options import FileOptions
from earmark.catalog.reading.headers import key
from earmark.catalog.reading.numbers import read_numbers
from earmark.catalog.reading.table import Table, quoted, some
from earmark.catalog.reading.values import truth_of

MAX_WEIGHT = 1e12

_LEAST_LIKING = {1: 0.5, 5: 3.5, 10: 7.0, 100: 70.0}
"""By the top of the scale."""
_EVENTS = {
    0.0: "dislike disliked unlike thumbsdown downvote reject rejected skip skipped hide dismiss "
    "return returned refund refunded cancel cancelled canceled remove removefromcart "
    "removefromwishlist notinterested impression",
    0.25: "view viewed pageview pv viewitem productview detailview click clicked",
    0.5: "cart addtocart addedtocart basket addtobasket wishlist addtowishlist save bookmark",
    1.0: "purchase purchased buy bought order ordered transaction checkout like liked thumbsup "
    "upvote favorite favourite fav accept accepted play listen watch read",
}


def drop_low_ratings(table: Table, name: str, options: FileOptions) -> None:
    """Leave out the rows whose rating is no liking. A row with no rating stays."""
    truth = truth_of(table[name])
    ratings = _numbers(table, name, options) if truth is None else truth.cast(pl.Float64)
    least = options.min_rating
    if least is None:
        highest = ratings.drop_nulls().to_numpy().max(initial=0)
        top = next((top for top in _LEAST_LIKING if highest <= top), None)
        if top is None:
            raise table.error(
                f"{quoted(name)} reaches {highest:g}, which is on no usual scale of ratings. Give "
                "--min-rating, or name the column with --weight-column or --ignore-column.",
                ratings == highest,
            )
        least = _LEAST_LIKING[top]
    table.note(f"{name}: ratings; {least:g} or more is a liking.")
    table.drop(ratings < least, f"a rating under {least:g}. --min-rating sets the bar.")


def by_event(table: Table, name: str, options: FileOptions) -> pl.Series:
    """Each row's weight by its event type. An unknown type counts as an ordinary liking."""
    known = {event: weight for weight, events in _EVENTS.items() for event in events.split()}
    known |= {key(event): weight for event, weight in options.event_weights().items()}
    events = table[name].drop_nulls().unique(maintain_order=True).to_list()
    weights = {event: known.get(key(event)) for event in events}
    listed = some((f"{e} {1 if w is None else w:g}" for e, w in weights.items()), 12)
    table.note(f"{name}: event types, weighing {listed}. --event-weight changes these.")
    if unknown := [event for event, weight in weights.items() if weight is None]:
        table.note(f"{name}: took {some(map(quoted, unknown))} for likings, not knowing better.")
    if unused := [e for e in options.event_weights() if key(e) not in set(map(key, events))]:
        table.note(f"{name}: --event-weight names {some(map(quoted, unused))}, which no row has.")
    by_row = table[name].replace_strict(weights, default=None, return_dtype=pl.Float64)
    table.report(by_row == 0, "an event that is no liking.")
    return by_row.fill_null(1.0)


def by_weight(table: Table, name: str, options: FileOptions) -> pl.Series:
    """Each row's own weight; one where it has none."""
    weights = _numbers(table, name, options).fill_null(1.0)
    if (heavy := weights > MAX_WEIGHT).any():
        raise table.error(f"{quoted(name)} is above the limit of {MAX_WEIGHT:g}.", heavy)
    table.note(f"{name}: how many likings a row counts for.")
    table.report(weights <= 0, f"its {name} is not above zero.")
    return weights


def _numbers(table: Table, name: str, options: FileOptions) -> pl.Series:
    numbers = read_numbers(table, name, options.decimal)
    if numbers.unread.any():
        cell = quoted(table[name].filter(numbers.unread)[0])
        raise table.error(
            f"{cell} in {quoted(name)} is not a number. Correct it, or leave the column out with "
            "--ignore-column.",
            numbers.unread,
        )
    return numbers.settled(table, name)
