"""What the listeners think was said in a clip: several guesses at its reference, and how likely each is."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from rapidfuzz.distance import Levenshtein

from misheard_analysis.estimator.pretrained.ctc_posteriors import Posteriors, Vocabulary
from misheard_analysis.estimator.pretrained.language_model import WordLosses
from misheard_ingest.audio.cached import Result

N_CTC_DRAWS = 24
N_CTC_GUESSES = 4
UNSURE_SHARE = 0.4  # of the draws, that the commonest one makes up
UNDRAWN_NATS = 2  # how much less likely Whisper finds a text than any that it drew
# Ways to rank guesses: the weights of Whisper's loss, the CTC model's and the language model's.
RANKINGS = np.array([[1, 0, 0], [0, 0.8, 0.3], [0.3, 0.5, 0.4], [0.3, 0.1, 0.3], [0, 0.3, 0.15], [0, 0, 0.5]])
WHISPER_RANKINGS = np.array(
    [[1, 0, 0], [0.5, 0, 0.25], [0.3, 0.1, 0.3], [0.1, 0.2, 0.4], [0, 0.3, 0], [0, 0, 0.5]]
)


class Guesses:
    """`texts` are Whisper's transcripts, where it listens, and then the CTC model's likeliest.

    Estimators of formats 1 and 2 learnt from Whisper's alone, and have no `ctc_guesses`.
    """

    def __init__(
        self, heard: Result, vocabulary: Vocabulary, tidy: Callable[[str], str], ctc_guesses: bool
    ) -> None:
        self.ctc, self.whisper = Posteriors(heard["ctc"], vocabulary), heard.get("whisper")
        self.seconds: float = max(heard["ctc"]["seconds"], 0.1)
        self.ctc_text = tidy(self.ctc.text)
        drawn = [text.strip() for text in self.ctc.draws(N_CTC_DRAWS if ctc_guesses else 0)]
        self.ctc_draws = Counter(map(tidy, drawn))
        whispers: list[str] = self.whisper["texts"] if self.whisper else []
        own = list(dict.fromkeys([self.ctc.text.strip(), *drawn]))
        whisper_losses, own_losses = np.split(self.ctc.losses([*whispers, *own]), [len(whispers)])
        likeliest = own_losses.argsort()[: N_CTC_GUESSES if ctc_guesses else 0]
        self.least_loss = own_losses.min()
        self.ctc_losses = np.concatenate([whisper_losses, own_losses[likeliest]]) - self.least_loss
        self.texts = [tidy(text) for text in [*whispers, *(own[index] for index in likeliest)]]
        self.n_whispers = len(whispers)
        self.entropy = float(self.ctc.entropies.sum()) / (len(self.ctc.text) + 1)  # in nats a letter
        self.is_unsure = max(self.ctc_draws.values(), default=0) < UNSURE_SHARE * len(drawn)


class Ranked:
    """`weights` are rankings by guesses, the first giving each the same. `best` is nearest to them all."""

    def __init__(self, guesses: Guesses, text_losses: dict[str, WordLosses]) -> None:
        texts = guesses.texts
        drawn = [-sum(draw) for draw in guesses.whisper["log_probabilities"]] if guesses.whisper else []
        by_text, undrawn = dict(zip(texts, drawn, strict=False)), max(drawn, default=0) + UNDRAWN_NATS
        whisper_losses = drawn + [by_text.get(text, undrawn) for text in texts[len(drawn) :]]
        language_losses = [sum(nats for nats, _ in text_losses[text]) for text in texts]
        self.costs = np.column_stack([whisper_losses, guesses.ctc_losses, language_losses])

        self.words = [text.split() for text in texts]
        self.lengths = np.array([max(1, len(words)) for words in self.words])
        self.distances = np.array([[Levenshtein.distance(a, b) for a in self.words] for b in self.words])
        self.repeats = (self.distances == 0).sum(1)
        rankings = RANKINGS if guesses.ctc_draws else WHISPER_RANKINGS
        scores = -rankings @ self.costs.T / max(1, np.median(self.lengths) / 10)
        likelihoods = np.exp(scores - scores.max(1, keepdims=True)) / self.repeats
        weights = np.vstack([np.ones(len(texts)), likelihoods])
        self.weights = weights / weights.sum(1, keepdims=True)
        self.risks = self.distances @ self.weights.mean(0)
        self.best = int(self.risks.argmin())
