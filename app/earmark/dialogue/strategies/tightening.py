"""Mahmood and Ricci's query tightening: suggest facets, or execute the query, as learned."""

from earmark.action.moves import Context, Listing, Move, Tightening
from earmark.action.suggestions import first_results, query_results, survey
from earmark.action.tightening import has_choice, last_pua, observe
from earmark.catalog.catalog import Catalog
from earmark.dialogue.strategies import Model, Strategy
from earmark.estimation.fm import Taste, shared_fm


class QueryTightening(Strategy[Taste]):
    def __init__(self, catalog: Catalog, model: Model) -> None:
        self.catalog = catalog
        self.fm = shared_fm(catalog, model.checkpoints["fm"])
        self.policy = model.checkpoints["policy"]["suggest"]

    def begin(self, context: Context) -> Taste:
        return self.fm.taste(context.history, context.history_weights)

    def decide(self, mind: Taste, context: Context) -> Move | None:
        pua = last_pua(context.trail)
        if pua is None or context.turns_left == 1:
            results = query_results(self.catalog, context.evidence)
        else:
            query = survey(self.catalog, context.evidence, context.k, context.max_options)
            if has_choice(pua, query) and self.policy[observe(pua, context.trail, query)]:
                return Tightening(len(query.results), query.menus)
            results = query.results
        if not len(results):
            return None
        return Listing(first_results(results, self.fm.logits(mind), context.k))
