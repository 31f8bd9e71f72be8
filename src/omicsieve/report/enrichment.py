"""The section on the Gene Ontology terms that are enriched in a panel."""

from omicsieve.document.page import Bullets, Item, Section, Table
from omicsieve.errors import counted
from omicsieve.ontology.enrichment import Enrichment

_FDR, _MOST_ROWS, _NEAREST_ROWS = 0.05, 15, 5
_HEADINGS = {
    "term": "Term",
    "name": "Name",
    "count": "In the panel",
    "expected": "Expected",
    "p_value": "p",
    "fdr": "FDR",
    "genes": "Genes",
}


def enrichment_items(enrichment: Enrichment, panel: str = "the panel") -> list[Item]:
    aspect, table = enrichment.source.aspect.replace("_", " "), enrichment.table
    if not enrichment.panel_genes:
        return [f"No gene of {panel} has a known {aspect}, so nothing can be tested."]
    found = int((table["fdr"] < _FDR).sum())
    lead = (
        f"Of {counted(enrichment.tested_terms, 'term')} tested, {found or 'none'} "
        f"{'are' if found > 1 else 'is'} enriched at a false discovery rate (FDR) of {_FDR:.0%} in "
        f"{panel}, which has {counted(enrichment.panel_genes, 'gene')} with a known {aspect}."
    )
    if table.empty:
        return [lead]
    shown = table.head(min(found, _MOST_ROWS) or _NEAREST_ROWS)
    shown = shown.assign(
        **{c: shown[c].map("{:.2g}".format) for c in ("expected", "p_value", "fdr")}
    )
    caption = (
        f"{'The strongest' if found else 'The nearest to enrichment, none of them significant'}. "
        "Fisher's one-sided test against the measured genes, each gene counted once."
    )
    return [lead, Table(shown[list(_HEADINGS)].rename(columns=_HEADINGS), caption)]


def enrichment_section(enrichment: Enrichment) -> Section:
    return Section(
        "Enriched functions", [*enrichment_items(enrichment), Bullets(enrichment.account)]
    )
