"""The thesis's own figures, by the kind of question: LastFM's are binary, Yelp's enumerated."""

from typing import Any

SOURCE = "Yisong Miao, Advanced Method Towards Conversational Recommendation, NUS, 2020"

# Tables 4.2, 4.4 and 4.5: SR@5, SR@10, SR@15 and AT.
_RUNS = {
    "abs-greedy": ((None, None, 0.209, 13.63), (None, None, 0.271, 12.26)),
    "max-entropy": ((None, None, 0.290, 13.61), (None, None, 0.919, 5.77)),
    "crm": ((None, None, 0.325, 13.43), (None, None, 0.923, 5.33)),
    "ear": ((0.020, 0.243, 0.429, 12.45), (0.629, 0.907, 0.971, 4.71)),
    "without-ent": ((0.051, 0.190, 0.346, 12.82), (0.614, 0.895, 0.969, 4.81)),
    "without-pre": ((0.024, 0.231, 0.407, 12.55), (0.596, 0.857, 0.959, 5.06)),
    "without-his": ((0.021, 0.236, 0.424, 12.50), (0.624, 0.894, 0.949, 4.79)),
    "without-len": ((0.013, 0.230, 0.416, 12.56), (0.550, 0.846, 0.952, 5.44)),
    "without-update": ((0.020, 0.217, 0.393, 12.67), (0.629, 0.905, 0.970, 4.72)),
}
_RUNS["published-rule"] = _RUNS["max-entropy"]
# Table 4.3: items and attributes.
_AUCS = {
    "fm": ((0.521, 0.727), (0.834, 0.654)),
    "fm+a": ((0.724, 0.629), (0.866, 0.638)),
    "fm+a+mt": ((0.742, 0.760), (0.870, 0.896)),
}


def published(questions: str) -> dict[str, Any]:
    column = int(questions != "binary")
    return {
        "source": SOURCE,
        "data": ("LastFM", "Yelp")[column],
        "runs": {
            name: dict(zip(("sr5", "sr10", "sr15", "at"), figures[column], strict=True))
            for name, figures in _RUNS.items()
        },
        "auc": {
            name: dict(zip(("items", "attributes"), figures[column], strict=True))
            for name, figures in _AUCS.items()
        },
    }
