"""Generated test sets where no attribute matters and two models are equal, but something can mislead."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from benchmarks import simulated
from benchmarks.simulated import Corpus, Terms

Study = tuple[Corpus, list[Terms], str]


def shared_prompts(random: np.random.Generator, corpus: Corpus) -> Study:
    """100 to 250 sentences, each with its own difficulty for each model, its length and its intent."""
    n_prompts = random.integers(100, 251)
    prompts = random.integers(n_prompts, size=len(corpus))
    corpus = _belonging_to(corpus, "prompt", prompts, ["duration", "intent"])
    common, *own = (random.normal(0, sd, n_prompts)[prompts] for sd in (0.7, 0.4, 0.4))
    chances = simulated.error_chances(random, corpus, 0.15, [common + each for each in own])
    return corpus, simulated.wrong_or_right(random, chances), "sentence_error_rate"


def broken_recording(random: np.random.Generator, corpus: Corpus) -> Study:
    """Twenty speakers share each recording. The second model's output for one of them stops early."""
    recordings = corpus.speakers // 20
    corpus = _belonging_to(corpus, "recording", recordings, ["noise", "intent"])
    words = 1 + random.poisson(12, len(corpus))
    old, new = (
        random.binomial(words, chance) for chance in simulated.error_chances(random, corpus, 0.15, [0, 0])
    )
    is_lost = (recordings == 0) & (random.random(len(corpus)) < 0.6)
    return corpus, [(old, words), (np.where(is_lost, words, new), words)], "wer"


def runaways(random: np.random.Generator, corpus: Corpus) -> Study:
    """Each model loops on three utterances, for 100 to 600 words."""
    words = 1 + random.poisson(7, len(corpus))
    terms = []
    for chance in simulated.error_chances(random, corpus, 0.1, [0, 0]):
        errors = random.binomial(words, chance)
        errors[random.integers(len(corpus), size=3)] += random.integers(100, 601, 3)
        terms.append((errors, words))
    return corpus, terms, "wer"


def skewed_utterances(random: np.random.Generator, corpus: Corpus) -> Study:
    """The second model is a little better on most utterances, and runs away on one in 200."""
    words = 1 + random.poisson(7, len(corpus))
    [chance] = simulated.error_chances(random, corpus, 0.12, [0])
    loops = (random.random(len(corpus)) < 0.005) * random.geometric(1 / 48, len(corpus))
    old = random.binomial(words, chance) + random.poisson(0.03 * words)
    return corpus, [(old, words), (random.binomial(words, chance) + loops, words)], "wer"


def skewed_speakers(random: np.random.Generator, corpus: Corpus) -> Study:
    """The second model is 3 points better for most speakers, and far worse for a few."""
    words = 1 + random.poisson(7, len(corpus))
    change = 0.03 * (random.gamma(0.3, 1 / 0.3, corpus.speakers.max() + 1) - 1)[corpus.speakers]
    chance = expit(logit(0.15) + corpus.by_speaker(random, 0.3))
    old, new = (random.binomial(words, each.clip(0, 1)) for each in (chance, chance + change))
    return corpus, [(old, words), (new, words)], "wer"


def numeric_attributes(outcomes: Callable, kind: str, random: np.random.Generator, corpus: Corpus) -> Study:
    corpus = corpus.with_numbers(random)
    return corpus, outcomes(random, simulated.error_chances(random, corpus, 0.1, [0, 0])), kind


def _belonging_to(corpus: Corpus, unit: str, codes: np.ndarray, attributes: list[str]) -> Corpus:
    values = corpus.values | {name: corpus.values[name][codes] for name in attributes}
    return replace(corpus, values=values, units={unit: codes})


# Each with its number of speakers.
HAZARDS: dict[str, tuple[int | None, Callable[[np.random.Generator, Corpus], Study]]] = {
    "shared prompts, 40 speakers": (40, shared_prompts),
    "shared prompts, 200 speakers": (200, shared_prompts),
    "one broken recording of 11": (220, broken_recording),
    "runaways, 200 speakers": (200, runaways),
    "skewed gains on utterances, 40 speakers": (40, skewed_utterances),
    "skewed gains on utterances, 200 speakers": (200, skewed_utterances),
    "skewed gains on speakers, 40 speakers": (40, skewed_speakers),
    "skewed gains on speakers, 200 speakers": (200, skewed_speakers),
    "numeric attributes, 40 speakers": (40, partial(numeric_attributes, simulated.word_errors, "wer")),
    "numeric attributes, 200 speakers": (
        200,
        partial(numeric_attributes, simulated.wrong_or_right, "sentence_error_rate"),
    ),
}
