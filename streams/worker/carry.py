"""Joins the summary that an earlier engine left with that of the fresh engine which took over mid-match."""

from collections import Counter
from collections.abc import Callable
from typing import Any

Summary = dict[str, Any]

_COUNTS = ("heatmaps", "score", "chances", "playing_time", "players")
_STATISTIC_COUNTS = ("passes", "passes_complete", "regains", "distance_m", "sprints")


def join_summaries(earlier: Summary, later: Summary) -> Summary:
    """Counts add up and means are weighted. Anything else is the later engine's, once it has it."""
    if earlier.get("version") != later["version"]:
        return earlier | later
    seconds = _seconds(earlier), _seconds(later)

    def statistics(first: Summary, second: Summary) -> Summary:
        return second | {
            span: _statistics(first[span], second[span], *(played[span] for played in seconds))
            if span in second
            else first[span]
            for span in first
        }

    joins: dict[str, Callable[[Any, Any], Any]] = dict.fromkeys(_COUNTS, _add) | {
        "feed": lambda a, b: _add(a, b) | {name: b[name] for name in ("players_seen", "ball_seen")},
        "periods": _by_key(lambda a, b: b | {name: a[name] for name in a if name.startswith("start_")}),
        "roles": lambda a, b: a | b,
        "formations": _by_key(_formation),
        "pass_network": _by_key(_by_key(_network)),
        "statistics": _by_key(statistics),
    }
    joined = {name: join(earlier[name], later[name]) for name, join in joins.items() if earlier.get(name) is not None}
    return earlier | later | joined


def _by_key(join: Callable[[Any, Any], Any]) -> Callable[[Summary, Summary], Summary]:
    return lambda a, b: a | b | {key: join(a[key], b[key]) for key in a if key in b}


def _add(a: Any, b: Any) -> Any:
    if a is None or b is None:
        return b if a is None else a
    if isinstance(a, dict):
        return _by_key(_add)(a, b)
    if isinstance(a, list):
        return list(map(_add, a, b))
    return round(a + b, 3)


def _mean(a: float | None, b: float | None, weight_a: float, weight_b: float) -> float | None:
    if a is None or b is None or not weight_a + weight_b:
        return b if a is None else a
    return round((a * weight_a + b * weight_b) / (weight_a + weight_b), 3)


def _seconds(summary: Summary) -> Counter[str]:
    periods = {name: round(span["end_clock"] - span["start_clock"]) for name, span in summary["periods"].items()}
    return Counter(periods | {"match": sum(periods.values())})


def _statistics(a: Summary, b: Summary, seconds_a: int, seconds_b: int) -> Summary:
    joined: Summary = {
        name: _add(a.get(name), value) if name in _STATISTIC_COUNTS else _mean(a.get(name), value, seconds_a, seconds_b)
        for name, value in b.items()
    }
    if joined["passes"]:
        joined["pass_completion"] = round(joined["passes_complete"] / joined["passes"], 3)
    return joined


def _formation(a: Summary, b: Summary) -> Summary:
    history = {name: a[name] + b[name] for name in ("changes", "swaps")}
    return (b if b["name"] else a) | history | {"shapes": _by_key(_by_key(_longer_shape))(a["shapes"], b["shapes"])}


def _longer_shape(*shapes: Summary | None) -> Summary | None:
    return max(shapes, key=lambda shape: shape["frames"] if shape else 0)


def _network(a: Summary, b: Summary) -> Summary:
    def node(first: Summary, second: Summary) -> Summary:
        place = {axis: _mean(first[axis], second[axis], first["passes"], second["passes"]) for axis in "xy"}
        return place | {"passes": first["passes"] + second["passes"]}

    passes: Counter[tuple[str, str]] = Counter()
    for link in a["links"] + b["links"]:
        passes[link["role"], link["receiver_role"]] += link["passes"]
    links = [{"role": role, "receiver_role": receiver, "passes": n} for (role, receiver), n in passes.most_common()]
    return {"nodes": _by_key(node)(a["nodes"], b["nodes"]), "links": links}
