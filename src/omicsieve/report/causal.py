"""The report of `causal`."""

from functools import partial

import pandas as pd

from omicsieve.causal.graph import DIRECTED
from omicsieve.document.page import (
    Bullets,
    Fact,
    Figure,
    Item,
    Page,
    Section,
    Table,
    account_section,
)
from omicsieve.document.style import with_id
from omicsieve.errors import counted
from omicsieve.report.figures.network import box_labels, draw_network, figure_size
from omicsieve.studies.causal.question import TITLES
from omicsieve.studies.causal.study import CausalSummary, Structure
from omicsieve.studies.causal.verdict import STABLE

_MOST_DRAWN, _MOST_EDGES, _MOST_LEFT_OUT, _MOST_EQUIVALENTS = 120, 200, 15, 8
_ENDS = ["source", "target"]
_SIGNS = {"directed": "→", "undirected": "—", "bidirected": "↔", "partly directed": "o→"}


def causal_page(structure: Structure) -> Page:
    summary = structure.summary
    names = dict(
        zip(structure.nodes["feature"], structure.table.names(structure.roles), strict=True)
    )
    sections = [Section("The graph", _graph(structure, names))]
    sections.append(Section("What the edges assume", _assumptions(summary)))
    if summary.neighbours:
        sections.append(Section("Members", _members(structure)))
    if summary.neighbours and len(structure.tables["equivalents"]):
        sections.append(Section("Equivalent markers", _equivalents(structure)))
    if summary.neighbours and len(structure.tables["left_out"]):
        sections.append(Section("Strong predictors left out", _left_out(structure)))
    if summary.n_edges:
        sections.append(Section("Edges", [_edges(structure.tables["edges"], names)]))
    sections.append(account_section(summary.account, [*summary.decisions, *_settings(summary)]))
    title = (
        "Causal network"
        if summary.depth is None
        else f"Possible causes and effects of {names[summary.target or '']}"
    )
    return Page(
        title,
        summary.verdict,
        sections,
        _facts(structure),
        summary.warnings,
        "caution" if summary.caveats else "neutral",
    )


def _facts(structure: Structure) -> list[Fact]:
    summary, edges = structure.summary, structure.tables["edges"]
    size = counted(summary.n_samples, "sample")
    facts = [Fact("Variables", f"{summary.n_variables:,}", size)]
    if summary.neighbours is not None:
        others = counted(structure.tables["equivalents"]["feature"].nunique(), "equivalent")
        facts.append(Fact("Neighbours", str(len(summary.neighbours)), others))
    if summary.spouses is not None:
        facts.append(Fact("Spouses", str(len(summary.spouses)), "other causes of its effects"))
    facts.append(
        Fact("Edges", f"{len(edges):,}", f"{(edges['kind'] == DIRECTED).sum():,} directed")
    )
    if summary.bootstraps:
        stable, detail = (edges["confidence"] >= STABLE).sum(), f"{summary.bootstraps:,} bootstraps"
        facts.append(Fact("Stable edges", f"{stable:,}", f"in at least half of {detail}"))
    return facts


def _graph(structure: Structure, names: dict[str, str]) -> list[Item]:
    summary, edges = structure.summary, structure.tables["edges"]
    if edges.empty:
        return ["No edge passed the tests, so there is nothing to draw."]
    at_target = (edges[_ENDS] == summary.target).any(axis=1)
    edges = pd.concat([edges[at_target], edges[~at_target]])
    ends = edges[_ENDS].to_numpy().ravel()
    shown = edges[edges[_ENDS].isin(pd.unique(ends)[:_MOST_DRAWN]).all(axis=1)].head(_MOST_EDGES)
    drawn, cut = box_labels({name: names[name] for name in shown[_ENDS].to_numpy().ravel()})
    reading = (
        "An arrow runs from a proposed cause to its effect. A plain line is an edge whose "
        "direction the data cannot settle."
    )
    if "confidence" in shown and shown["direction_confidence"].notna().any():
        reading += (
            " The tail of an arrow shows the share of bootstraps that join the two, and its head "
            "the share that also give this direction."
        )
    if summary.method == "fci":
        reading += " Two heads mean a hidden common cause."
        reading += " A circle at the start means a cause, a hidden common cause, or both."
    if summary.depth is not None:
        reading += " The target is dark blue, its neighbours light blue and its spouses orange."
    elif summary.target in drawn:
        reading += " The target is dark blue."
    if len(shown) < len(edges):
        drawn_edges = f"{len(shown):,} of the {len(edges):,} edges"
        reading += f" Only {drawn_edges} are drawn; network.graphml has them all."
    elif alone := len(names) - len(drawn):
        reading += f" Not drawn: {counted(alone, 'variable')} without an edge."
    roles = dict(zip(structure.nodes["feature"], structure.nodes["role"], strict=True))
    draw = partial(draw_network, drawn, roles)
    items: list[Item] = [
        Figure("network", "Proposed edges", reading, shown, draw, figure_size(drawn))
    ]
    if cut:
        key = [f"[{number}] {name}" for number, name in enumerate(cut, 1)]
        items += ["The numbered names in full:", Bullets(key)]
    return items


def _assumptions(summary: CausalSummary) -> list[Item]:
    hidden = (
        "Hidden common causes are allowed, but entry to the study must not depend on the variables."
        if summary.method == "fci"
        else "Every common cause of two variables was measured, and entry to the study did not "
        "depend on them. An unmeasured cause, such as cell type or treatment, shows as an edge "
        "between its effects."
    )
    return [
        "The edges are hypotheses. An edge joins two variables that stayed associated whichever "
        "others were held fixed, and only an experiment can show that one causes the other. "
        "Reading the edges as causes assumes that:",
        Bullets(
            [
                hidden,
                "There are no feedback loops, and no two effects cancel exactly.",
                "Quantities are related roughly linearly, and measured with little error. A noisy "
                "measurement cannot explain away what the true value would.",
                "There are enough samples. A missing edge may only be too weak to detect.",
            ]
        ),
    ]


def _labels(table: pd.DataFrame) -> pd.Series:
    """Each row's symbol with its id, or the id alone."""
    return pd.Series(
        list(map(with_id, table["symbol"], table["feature"], strict=True)), table.index, object
    )


def _percent(shares: pd.Series) -> list[str]:
    return ["" if pd.isna(share) else f"{share:.0%}" for share in shares]


def _p_values(values: pd.Series) -> list[str]:
    """With a minus sign, at which a narrow column does not break the number."""
    texts = ("" if pd.isna(p) else "<1e-300" if p < 1e-300 else f"{p:.2g}" for p in values)
    return [text.replace("-", "−") for text in texts]


def _members(structure: Structure) -> list[Item]:
    members = structure.tables["members"]
    shown = {
        "Member": _labels(members),
        "Role": members["role"],
        "p": _p_values(members["p_value"]),
    }
    caption = (
        "A parent is a proposed cause, a child a proposed effect, and a neighbour either. A spouse "
        "is another cause of a child. A neighbour's p is its largest given any set of the others."
    )
    if "frequency" in members:
        shown["Found in"] = _percent(members["frequency"])
        caption += " The last column is the share of bootstraps that chose the member."
    return [Table(pd.DataFrame(shown), caption)]


def _equivalents(structure: Structure) -> list[Item]:
    members, equivalents = structure.tables["members"], structure.tables["equivalents"]
    members = members[members["feature"].isin(equivalents["member"])]
    lists = [list(_labels(equivalents[equivalents["member"] == m])) for m in members["feature"]]
    texts = [
        ", ".join(found[:_MOST_EQUIVALENTS])
        + (f" and {more:,} more" if (more := len(found) - _MOST_EQUIVALENTS) > 0 else "")
        for found in lists
    ]
    shown = {"Member": _labels(members), "Equivalents": texts}
    if "frequency" in members:
        shown["Any of them found in"] = _percent(members["frequency_with_equivalents"])
    caption = (
        "An equivalent explains the member away and is explained away by it, so these data cannot "
        "choose between the two. Putting it in the member's place gives an equivalent signature."
    )
    return [Table(pd.DataFrame(shown), caption)]


def _left_out(structure: Structure) -> list[Item]:
    rows = structure.tables["left_out"].head(_MOST_LEFT_OUT)
    shown = {
        "Predictor": _labels(rows),
        "p alone": _p_values(rows["p_alone"]),
        "Given": rows["given_symbols"],
        "p given them": _p_values(rows["p_given"]),
    }
    caption = (
        "Each is associated with the target on its own, but adds nothing clear once the given "
        "variables are known: its p is then above alpha, or too large for the false discovery "
        "rate. left_out.csv has a longer list."
    )
    return [Table(pd.DataFrame(shown), caption)]


def _edges(edges: pd.DataFrame, names: dict[str, str]) -> Table:
    rows = edges.head(_MOST_EDGES)
    ends = zip(rows["source"], rows["kind"], rows["target"], strict=True)
    texts = [f"{names[a]} {_SIGNS[kind]} {names[b]}" for a, kind, b in ends]
    signs = [f"with {_SIGNS[kind]} is {kind}" for kind in rows["kind"].unique()]
    shown, caption = pd.DataFrame({"Edge": texts}), f"An edge {'; one '.join(signs)}. "
    if "confidence" in rows:
        shown["Confidence"] = _percent(rows["confidence"])
        shown["With this direction"] = _percent(rows["direction_confidence"])
        caption += "Confidence is the share of bootstraps that join the two variables. "
    if len(rows) < len(edges):
        caption += f"These are the first {len(rows)}; edges.csv has all {len(edges):,}."
    return Table(shown, caption.strip())


def _settings(summary: CausalSummary) -> list[str]:
    settings, limit = summary.settings, summary.settings["max_conditioning"]
    sets = "any size" if limit is None else f"up to {counted(limit, 'variable')}"
    rate = "no control of false discoveries"
    rate = f"a false discovery rate of {settings['fdr']:g}" if settings["fdr"] < 1 else rate
    lines = [
        f"Method: {TITLES[summary.method]}, with tests at alpha {settings['alpha']:g}"
        f"{' on ranks' if settings['ranks'] else ''}, conditioning sets of {sets}, and {rate}."
    ]
    for title, pairs in (("Required", summary.required), ("Forbidden", summary.forbidden)):
        if pairs:
            lines.append(f"{title} edges: {', '.join(f'{a} → {b}' for a, b in pairs)}.")
    if summary.tier_sizes:
        sizes = ", ".join(f"{size:,}" for size in summary.tier_sizes)
        lines.append(f"No edge points to an earlier tier. Variables in each tier: {sizes}.")
    return lines
