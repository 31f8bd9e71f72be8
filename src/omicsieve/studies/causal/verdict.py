"""What a causal search found, led by how little of it the bootstraps may find again."""

import pandas as pd

from omicsieve.causal.graph import DIRECTED, UNDIRECTED
from omicsieve.errors import counted, joined
from omicsieve.studies.causal.question import TITLES, Question
from omicsieve.studies.causal.table import VariableTable
from omicsieve.studies.summary import headline

STABLE = 0.5  # the share of bootstraps that must agree
_MOST_NAMED = 8
_UNCHECKED = "no bootstraps were run to show what is stable"


def network_verdict(question: Question, edges: pd.DataFrame) -> tuple[str, list[str]]:
    """The verdict and its caveats."""
    start, among = TITLES[question.method], counted(len(question.variables), "variable")
    if edges.empty:
        caveats = ["weak ones may need more samples"]
        return headline(f"{start} finds no edge among {among}", caveats), caveats
    caveats = _edge_caveats(edges) if "confidence" in edges else [_UNCHECKED]
    claim = (
        f"{start} proposes {counted(len(edges), 'edge')} among {among} as {_to_test(len(edges))}"
    )
    directed = int((edges["kind"] == DIRECTED).sum())
    evidence = f"{f'{directed:,}' if directed else 'none'} {'have' if directed > 1 else 'has'}"
    return headline(claim, caveats, f"{evidence} a direction"), caveats


def local_verdict(
    table: VariableTable,
    question: Question,
    neighbours: list[int],
    leaks: list[int],
    tables: dict[str, pd.DataFrame],
) -> tuple[str, list[str]]:
    """The verdict and its caveats. The table of members starts with the neighbours."""
    assert question.target is not None
    (name,), label = table.names([question.target]), table.labels[question.target]
    among = counted(len(question.variables) - 1, "candidate")
    start, count = f"Among {among}, {TITLES[question.method]}", len(neighbours)
    if not count:
        caveats = ["weak ones may need more samples"]
        return headline(f"{start} finds no neighbour of {name}", caveats), caveats
    members, names = tables["members"], list(table.names(neighbours))
    caveats = [f"{table.labels[leak]} gives it exactly, which is a likely leak" for leak in leaks]
    if same := sum(table.labels[one] == label for one in neighbours):
        which = "that neighbour" if count == 1 else f"{same} of the neighbours"
        caveats.append(f"{which} only {'measures' if same == 1 else 'measure'} {label} again")
    if "frequency" in members:
        shares, edges = members["frequency"].head(count), tables["edges"]
        names = [f"{one} in {share:.0%}" for one, share in zip(names, shares, strict=True)]
        names[0] += " of bootstraps"
        own = edges[["source", "target"]].eq(table.features.ids[question.target]).any(axis=1)
        caveats += _unstable(shares, "neighbour")
        caveats += _unstable(edges["confidence"][~own], "further edge") + _direction_caveats(edges)
    else:
        caveats.append(_UNCHECKED)
    if tied := tables["equivalents"]["member"].nunique():
        which = "the neighbour" if count == 1 else f"{tied} of the neighbours"
        caveats.append(f"the data cannot tell {which} from equivalent features")
    shown = names[:_MOST_NAMED] + [f"{count - _MOST_NAMED:,} more"] * (count > _MOST_NAMED)
    claim = f"{start} proposes {counted(count, 'neighbour')} of {name} as {_to_test(count)}"
    evidence = f"the {'neighbour is' if count == 1 else 'neighbours are'} {joined(shown)}"
    if "frequency" in members:
        evidence = f"the search finds {joined(shown)}"
    text, spouses = headline(claim, caveats, evidence), len(members) - count
    if question.wants_spouses:
        text += f" It finds {counted(spouses, 'spouse') if spouses else 'no spouse'}."
    return text, caveats


def _to_test(count: int) -> str:
    return "a hypothesis to test" if count == 1 else "hypotheses to test"


def _edge_caveats(edges: pd.DataFrame) -> list[str]:
    return _unstable(edges["confidence"], "edge") + _direction_caveats(edges)


def _direction_caveats(edges: pd.DataFrame) -> list[str]:
    """Of the stable edges: the others have a caveat already."""
    arrows = edges[(edges["kind"] != UNDIRECTED) & (edges["confidence"] >= STABLE)]
    if not (weak := int((arrows["direction_confidence"] < STABLE).sum())):
        return []
    return [f"most bootstraps do not confirm the direction of {counted(weak, 'stable edge')}"]


def _unstable(shares: pd.Series, noun: str) -> list[str]:
    if not (weak := int((shares < STABLE).sum())):
        return []
    if len(shares) == 1:
        return [f"only {shares.iloc[0]:.0%} of bootstraps find the {noun} again"]
    which = f"all {weak:,}" if weak == len(shares) else f"{weak:,} of the {len(shares):,}"
    return [f"most bootstraps miss {which} {noun}s"]
