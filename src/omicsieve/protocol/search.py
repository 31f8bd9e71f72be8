"""The inner cross-validation, which picks one of a protocol's recipes and fits it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.presence import learnable_blocks
from omicsieve.data.training import Training
from omicsieve.errors import InputError, option
from omicsieve.learners.base import Learner
from omicsieve.protocol.blending import fit_blend
from omicsieve.protocol.model import Blend, Model, blended_scores
from omicsieve.protocol.pool import FeaturePool, PanelValues
from omicsieve.protocol.prepare import KEPT_BYTES, Preparation, Preprocessor
from omicsieve.protocol.recipe import Recipe, Selection, fit_member
from omicsieve.protocol.spec import Candidates, Protocol
from omicsieve.protocol.variants import Variant, variants
from omicsieve.resampling.folds import assign_folds, batch_folds
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.selectors.base import Selector
from omicsieve.stats.batches import within_batches, within_slopes
from omicsieve.steps.base import Chain


@dataclass(frozen=True)
class ScoredRecipe:
    """One recipe, or one for each block with their blend."""

    recipes: tuple[Recipe, ...]
    held_out: Floats  # repeats by samples by columns; NaN for a sample that lacks the block
    merit: float
    handicap: float
    blend: Blend | None = None

    @property
    def size(self) -> int:
        return sum(recipe.size for recipe in self.recipes)

    @property
    def chains(self) -> dict[str, Chain]:
        """The steps of each block in use."""
        return {name: chain for recipe in self.recipes for name, chain in recipe.preparation}


@dataclass(frozen=True)
class _Family:
    """Recipes that share one ranking."""

    selector: Selector | None
    sizes: Ints
    learners: list[Learner]
    handicaps: dict[str, float]
    handicap: float = 0.0


class Search:
    """Everything here is learnt from `cohort`, which is a training set."""

    def __init__(
        self, cohort: Cohort, protocol: Protocol, seed: int, derive_covariates: bool = True
    ) -> None:
        self.cohort, self.protocol, self.rule, self.seed = cohort, protocol, protocol.search, seed
        self._entries = protocol.candidates_for(cohort.outcome.kind)
        self.preprocessor = Preprocessor(cohort, seed, derive_covariates, self.rule)
        rng = np.random.default_rng(spawn(seed, "inner folds"))
        batches, outcome = self.preprocessor.batches, cohort.outcome
        across = (
            None
            if batches is None
            else batch_folds(outcome, cohort.units, batches, self.rule.folds)
        )
        self.holds_batches_out = across is not None
        self._folds = (
            [across]
            if across is not None
            else [
                assign_folds(outcome, cohort.units, self.rule.folds, rng)
                for _ in range(self.rule.repeats)
            ]
        )
        self._pools: dict[tuple[Preparation, tuple[str, ...]], FeaturePool] = {}
        self.n_features = 0  # the most that any recipe has had to select from
        self._tried: dict[tuple[tuple[str, ...], int | None], list[ScoredRecipe]] = {}

    def model(self, choice: ScoredRecipe | None = None) -> Model:
        """Fit the best choice, or another, on all rows, and calibrate it on its held-out scores."""
        return self._best_model if choice is None or choice is self.best else self._fitted(choice)

    @cached_property
    def _best_model(self) -> Model:
        return self._fitted(self.best)

    def _fitted(self, choice: ScoredRecipe) -> Model:
        members = tuple(
            fit_member(recipe, self._pool(recipe.preparation, recipe.ratios), self.rule)
            for recipe in choice.recipes
        )
        repeats, rows = np.nonzero(~np.isnan(choice.held_out[:, :, 0]))
        outcome, scores = self.cohort.outcome.take(rows), choice.held_out[repeats, rows]
        if (batches := self.preprocessor.batches) is not None:
            # As if all came from one average batch, on which the fitted model is centred.
            centre = blended_scores(members, choice.blend, self.cohort.take(rows)).mean(axis=0)
            targets, codes = outcome.targets, batches[rows]
            mixes = targets - within_batches(targets, codes) - targets.mean(axis=0)
            scores = within_batches(scores, codes)
            scores += centre + mixes @ within_slopes(scores, targets, codes)
        # A new sample's score keeps its batch's offset, so a threshold must allow for that.
        as_given, units = choice.held_out[repeats, rows], self.cohort.units[rows]
        link = outcome.lock(outcome.calibrate(scores), as_given, units, self.protocol.purpose)
        return Model(link, choice.blend, members)

    def _pool(
        self, preparation: Preparation, ratios: tuple[str, ...], learn_from: Ints | None = None
    ) -> FeaturePool:
        """Small ones are kept. Of large ones only the last is, to spare memory."""
        if learn_from is None and (preparation, ratios) in self._pools:
            return self._pools[preparation, ratios]
        self.free_pools()
        parts = [self.preprocessor.prepare(name, chain, learn_from) for name, chain in preparation]
        pool = FeaturePool.of(self.preprocessor, parts, ratios)
        if learn_from is None:
            self._pools[preparation, ratios] = pool
        return pool

    def free_pools(self) -> None:
        """Let go of the large ones, which are made again if they are needed."""
        self._pools = {
            key: one
            for key, one in self._pools.items()
            if one.training.storage.nbytes <= KEPT_BYTES
        }

    @cached_property
    def best(self) -> ScoredRecipe:
        return self.pick(self.choices)

    def pick(self, choices: list[ScoredRecipe]) -> ScoredRecipe:
        """The highest merit after the rule's charges; the smaller panel on a tie, and the smallest
        of those that leave almost nothing to gain."""
        # Across a few batches, the luck of which were held out does not shrink with their size.
        samples = min(len(self.cohort), 250) if self.holds_batches_out else len(self.cohort)
        charge, error = self.rule.size_penalty, 1 / math.sqrt(samples)

        def standing(choice: ScoredRecipe) -> tuple[float, int]:
            charges = charge * math.log2(max(choice.size, 1)) + error * choice.handicap
            return choice.merit - charges, -choice.size

        best = max(choices, key=standing)
        enough = self.cohort.outcome.ample_merit if self.rule.criterion == "smooth" else np.inf

        def kind(choice: ScoredRecipe) -> list[object]:
            return [(recipe.ratios, recipe.learner.name) for recipe in choice.recipes]

        ample = [c for c in choices if c.merit >= enough and kind(c) == kind(best)]
        return min(ample, key=lambda c: (c.size, -standing(c)[0]), default=best)

    @cached_property
    def learnable(self) -> tuple[str, ...]:
        """The blocks that can have a model."""
        return learnable_blocks(self.cohort)

    @cached_property
    def choices(self) -> list[ScoredRecipe]:
        if len(self.learnable) == 1:
            return self.on_blocks(self.learnable)
        if not self.learnable:
            raise InputError(
                "No block was measured in enough samples of every outcome to learn from. Give a "
                "block that samples of every outcome have, or only the samples that have one."
            )
        choices = [choice for way in self.rule.integration for choice in self.integrated(way)]
        if not choices:
            raise InputError(
                "The blocks cannot be combined as the protocol asks: selecting over them together "
                "needs a block that every sample has, and a vote needs a marker from each. Allow "
                f'"vote" in the protocol\'s integration, or raise {option("max_size")}.',
                about="max_size",
            )
        return choices

    def integrated(self, way: str) -> list[ScoredRecipe]:
        """The choices that combine blocks in one way; none if that cannot be done."""
        if way == "together":
            complete = tuple(block.name for block in self.cohort.blocks if block.measured.all())
            return self.on_blocks(complete) if complete else []
        names, most = self.learnable, self.rule.max_size
        if len(names) < 2 or (most is not None and most < len(names)):
            return []
        share = None if most is None else most // len(names)
        members = [self.pick(self.on_blocks((name,), share)) for name in names]
        scores = np.array([member.held_out for member in members])
        blend, held_out = fit_blend(way, scores, self.cohort.outcome, self._folds)
        recipes = tuple(member.recipes[0] for member in members)
        merit = float(self.merits(held_out[None], self._folds, np.arange(len(self.cohort)))[0])
        return [
            ScoredRecipe(
                recipes, held_out, merit, max(member.handicap for member in members), blend
            )
        ]

    def covariates_alone(self) -> ScoredRecipe:
        learner = self.best.recipes[0].learner
        return self._try(Variant(()), [_Family(None, np.zeros(1, np.int64), [learner], {})])[0]

    def on_blocks(self, names: tuple[str, ...], most: int | None = None) -> list[ScoredRecipe]:
        """Every recipe that selects over these blocks at once."""
        most = most or self.rule.max_size
        if (names, most) not in self._tried:
            families = self._families(names, most).items()
            self._tried[names, most] = [choice for pair in families for choice in self._try(*pair)]
        return self._tried[names, most]

    def _families(self, names: tuple[str, ...], most: int | None) -> dict[Variant, list[_Family]]:
        families: dict[Variant, list[_Family]] = {}
        rule = self.rule.model_copy(update={"max_size": most})
        variants_of = cache(lambda preparation: variants(preparation, self.preprocessor, rule))
        for entry in self._entries:
            sizes = np.unique(np.minimum(entry.sizes, most or max(entry.sizes)))
            for preparation in self._preparations(entry, names):
                for variant in variants_of(preparation):
                    families.setdefault(variant, []).extend(
                        _Family(
                            selector, sizes, entry.learner_methods, entry.handicaps, entry.handicap
                        )
                        for selector in entry.selector_methods
                    )
        alone = {
            variant: own
            for variant, own in families.items()
            if variant.is_self_contained or (variant.handicap and not rule.panel_only)
        }
        if rule.panel_only and not alone:
            raise InputError(
                f"Every recipe for {' and '.join(names)} needs more of a sample than its markers, "
                "as raw spectra, shares of taxa and some normalisations do. Leave "
                f"{option('panel_only')} out, or give a table of values that are normalised "
                f"already, with {option('assay', 'log')}.",
                about="panel_only",
            )
        return families if rule.panel_only is False else alone or families

    def _preparations(self, entry: Candidates, names: tuple[str, ...]) -> list[Preparation]:
        """Blocks move through their alternatives in step, which keeps the search small."""
        chains = {name: entry.chains(name, self.preprocessor.assays[name]) for name in names}
        preparations = dict.fromkeys(
            tuple((name, own[number % len(own)]) for name, own in chains.items())
            for number in range(max(map(len, chains.values())))
        )
        for step in (step for own in chains.values() for chain in own for step in chain):
            step.require(self.cohort.outcome.kind)
        return list(preparations)

    def _try(self, variant: Variant, families: list[_Family]) -> list[ScoredRecipe]:
        preparation, ratios, handicap = variant
        recipes = [
            (Recipe(preparation, family.selector, int(size), learner, ratios), family)
            for family in families
            for size in family.sizes
            for learner in family.learners
        ]
        longest = {
            f.selector: int(f.sizes[-1]) for f in sorted(families, key=lambda f: f.sizes[-1])
        }
        supervised = any(step.uses_outcome for _, chain in preparation for step in chain)
        pool = self._pool(preparation, ratios)
        rows, self.n_features = pool.rows, max(self.n_features, pool.training.n_features)
        shape = len(recipes), len(self._folds), *self.cohort.outcome.targets.shape
        held_out = np.full(shape, np.nan)
        for repeat, folds in enumerate(self._folds):
            for fold in range(folds.max() + 1):
                is_test = folds[rows] == fold
                train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
                if len(test) == 0 or len(train) < 2:
                    continue
                if supervised:
                    pool = self._pool(preparation, ratios, rows[train])
                training = pool.training.take(train, spawn(self.seed, repeat, fold))
                rankings = {one: pool.ranking(training, one, size) for one, size in longest.items()}
                scores = [
                    one
                    for family in families
                    for one in self._score(family, rankings[family.selector], pool, training, test)
                ]
                held_out[:, repeat, rows[test]] = scores
        scored = np.flatnonzero(~np.isnan(held_out[0]).any(axis=(0, 2)))
        merits = self.merits(held_out, self._folds, scored).tolist()
        return [
            ScoredRecipe(
                (recipe,),
                scores,
                merit,
                handicap + own.handicap + sum(own.handicaps.get(m.name, 0) for m in recipe.methods),
            )
            for (recipe, own), scores, merit in zip(recipes, held_out, merits, strict=True)
        ]

    def _score(
        self, family: _Family, ranking: Ints, pool: FeaturePool, training: Training, test: Ints
    ) -> Iterator[Floats]:
        """The held-out rows' scores, for each size and learner."""
        for size in family.sizes:
            columns = pool.panel(training, ranking, size).columns
            cells, offsets = pool.values(columns)
            values = PanelValues(cells[training.rows], offsets)
            selection = Selection.of(training, values, pool.owners(columns), self.rule.clip)
            others = selection.standardised(cells[test])
            yield from (selection.fit(learner).scores(others) for learner in family.learners)

    def merits(self, held_out: Floats, repeats: list[Ints], rows: Ints) -> Floats:
        """Of scores by recipe, repeat, sample and column, on some of the samples."""
        outcome = self.cohort.outcome.take(rows)
        judge = outcome.smooth_merit if self.rule.criterion == "smooth" else outcome.cross_validated
        scores = held_out[:, :, rows]
        if (batches := self.preprocessor.batches) is not None:
            # Only differences within a batch count. R² needs them in the outcome's units.
            means = outcome.targets - within_batches(outcome.targets, batches[rows])
            scores = within_batches(scores, batches[rows])
            scores += means if self.rule.criterion == "metric" and outcome.squared_loss else 0
        merits = [judge(scores[:, i], folds[rows]) for i, folds in enumerate(repeats)]
        return np.asarray(np.nan_to_num(np.mean(merits, axis=0), nan=-1e300))
