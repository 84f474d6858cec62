"""The networks, multi-task heads and probes of Elloumi et al. (2018)."""

import json
import zlib
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import soundfile
import torch

import generated_speech
from generated_speech import examples, speech
from misheard_analysis.estimator import probes, storage
from misheard_analysis.estimator.paper import family as families
from misheard_analysis.estimator.paper import training
from misheard_analysis.estimator.paper.family import Family, Settings
from misheard_analysis.estimator.paper.inputs import Inputs
from misheard_analysis.estimator.paper.loss import Targets, loss_of
from misheard_analysis.estimator.paper.network import Network
from misheard_analysis.estimator.paper.parts import Answers, Output, WordFilters
from misheard_analysis.estimator.paper.spectra import spectrum
from misheard_analysis.estimator.paper.vocabulary import Vocabulary, read_word_vectors
from misheard_analysis.estimator.paper.waveform_network import WaveformNetwork
from misheard_ingest.audio.clips import Audio
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers
from signals import RATE, gap, noise, tone

WER_VALUES = Settings().wer_values
LAYERS = {"A1": 320, "A2": 256, "A3": 128, "B1": 192, "B2": 256, "B3": 256, "B4": 128, "C1": 256, "C2": 128}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return generated_speech.corpus(tmp_path_factory.mktemp("audio"))


@pytest.fixture
def tools(tmp_path):
    with Cache(tmp_path) as cache:
        yield {"cache": cache, "workers": Workers()}


@pytest.fixture
def train(table, tools):
    def trained(folder, epochs, tasks=(), table=table, inputs="text", **settings):
        chosen = Settings(inputs, epochs, **settings)
        return Family.train(
            *examples(table, tasks), normalizer="basic", settings=chosen, folder=folder, **tools
        )

    return trained


def voices(folder, n=160):
    """Hums of a low or a high pitch. Noisy ones are misheard, but as words that are just as likely."""
    random, rows = np.random.default_rng(0), []
    for number in range(n):
        speaker, is_noisy = number % 20, random.random() < 0.5
        hz = (220 if speaker % 2 else 120) * random.uniform(0.9, 1.1)
        hum = np.concatenate([gap(0.1), sum(tone(0.3, hz * k, 0.2 / k) for k in range(1, 6))])
        samples = hum + noise(0.4, 0.05 if is_noisy else 0.002, seed=number)
        soundfile.write(path := folder / f"{number}.wav", samples, RATE)
        heard = " ".join(random.choice(generated_speech.WORDS, 4))
        rows.append(
            {
                "id": str(number),
                "speaker": str(speaker),
                "split": "train" if speaker < 14 else "dev" if speaker < 16 else "test",
                "audio": str(path),
                "pitch": "high" if speaker % 2 else "low",
                "reference": "said some other thing" if is_noisy else heard,
            }
            | dict.fromkeys(generated_speech.MODELS, heard)
        )
    return pd.DataFrame(rows)


def test_it_learns_what_only_the_signal_shows_in_forty_steps(train, tools, tmp_path):
    table = voices(tmp_path)
    test = table[table.split == "test"]
    estimates = train(tmp_path, 10, ["pitch"], table, "both").predict(speech(test), **tools)
    for name in ("paper", "paper+pitch"):  # any answer from the text alone is off by about 0.5
        assert np.abs(estimates[name].wer - examples(test)[1].capped_wer).mean() < 0.2
    assert np.mean(np.array(estimates["paper+pitch"].tags["pitch"])[:, 0] == test.pitch) > 0.9


@pytest.mark.parametrize(("inputs", "lacking"), [("both", ""), ("text", "B"), ("signal", "A")])
def test_the_layers_have_the_papers_names_and_wer_is_an_expectation(table, inputs, lacking):
    vocabulary = Vocabulary(["bad"])
    batch = Inputs.read(speech(table[:2]), "basic", spectrum).batch(np.arange(2), vocabulary)
    output = Network(inputs, vocabulary, WER_VALUES, [6, 2]).eval()(batch)
    sizes = {name: size for name, size in LAYERS.items() if name[0] != lacking}
    assert {name: layer.shape[2] for name, layer in output.layers.items()} == sizes | (
        {"C1": 128} if lacking else {}
    )
    assert [logits.shape[2] for logits in output.answers.task_logits] == [6, 2]
    shares = output.answers.wer_logits.softmax(2)
    torch.testing.assert_close(output.answers.wer, shares @ torch.tensor([0, 0.25, 0.5, 0.75, 1, 1.5]))


def test_the_word_filters_convolve_each_text_apart():
    filters, texts, expected = WordFilters(8), [torch.randn(n, 100) for n in (3, 1, 11)], []
    for text in texts:
        kernels = [(each.weight.unflatten(1, (-1, 100)).transpose(1, 2), each.bias) for each in filters]
        expected.append(torch.cat([torch.conv1d(text.T, *each, padding="same") for each in kernels]).T.relu())
    found = filters(torch.cat(texts), torch.tensor([0] * 3 + [2] + [3] * 11))
    torch.testing.assert_close(found, torch.cat(expected))


def test_an_estimate_does_not_depend_on_the_rest_of_its_batch(table):
    odd = table[:4].assign(old=["bad cab", "", "ace " * 400, "x" * 50], new=["fed", "", "", "黑膜"])
    inputs, vocabulary = Inputs.read(speech(odd), "basic", spectrum), Vocabulary(generated_speech.WORDS)
    network = Network("both", vocabulary, WER_VALUES, []).eval()
    alone = [network(inputs.batch(np.array([row]), vocabulary)).answers.wer for row in range(4)]
    torch.testing.assert_close(network(inputs.batch(np.arange(4), vocabulary)).answers.wer, torch.cat(alone))


def test_a_spectrum_ignores_level_and_sample_rate_and_survives_any_clip():
    def heard(samples, rate=RATE):
        return spectrum(Audio(samples.astype(np.float32), rate, 1))

    def beep(rate, amplitude):
        return np.concatenate(
            [tone(1, 440, amplitude, rate) * np.minimum(1, 30 * np.hanning(rate)), gap(3, rate)]
        )

    frames, speech_share = heard(beep(RATE, 0.5))
    assert speech_share == pytest.approx(0.25, abs=0.02)
    np.testing.assert_allclose(heard(beep(44_100, 0.005), 44_100)[0], frames, atol=0.1)
    for odd in (heard(gap(1)), heard(np.ones(1), 96_000), heard(noise(0.001)), heard(noise(20))):
        assert odd[0].shape == frames.shape and np.isfinite(odd[0]).all()


def test_the_loss_skips_unlabelled_rows_and_has_a_gradient_where_the_softmax_is_saturated():
    values, no_words = torch.tensor([0, 0.5, 1.5]), torch.zeros(0)
    shares = torch.tensor([[[0.5, 0.25, 0.25]], [[0.25, 0.25, 0.5]]])
    answers = Answers(shares @ values, shares.log(), [torch.tensor([[[0.0, 0.0]], [[9.0, -9.0]]])])

    def loss(codes):
        targets = Targets(torch.tensor([[0.1], [1.5]]), [torch.tensor(codes)], no_words)
        return float(loss_of(Output(answers, {}), targets, values))

    entropy = (0.8 * np.log(2) + 0.2 * np.log(4) + np.log(2)) / 2
    assert loss([-1, -1]) == pytest.approx((0.4 + 0.625) / 2 + 0.5 * entropy)
    assert loss([1, -1]) == pytest.approx(loss([-1, -1]) + 0.5 * np.log(2))

    logits = torch.tensor([[[40.0, 0, 0]]], requires_grad=True)
    stuck = Output(Answers(logits.softmax(2) @ values, logits, []), {})
    loss_of(stuck, Targets(torch.tensor([[1.5]]), [], no_words), values).backward()
    assert logits.grad.flatten().tolist() == pytest.approx([0.5, 0, -0.5])


def test_every_combination_of_tasks_gets_a_network_and_the_ensemble_averages_them(
    train, table, tools, tmp_path
):
    train(tmp_path, 1, ["channel", "accent"]).save(tmp_path)
    results = Family.load(tmp_path, "paper-text").predict(speech(table), **tools)
    ensemble = results.pop("paper-text-ensemble")
    assert [list(each.tags) for each in results.values()] == [
        [],
        ["channel"],
        ["accent"],
        ["channel", "accent"],
    ]
    np.testing.assert_allclose(ensemble.wer, sum(each.wer for each in results.values()) / 4)


@pytest.fixture
def epochs(monkeypatch):
    """The epochs that are run. The third is interrupted at its end."""
    run_epoch, epochs = training._run_epoch, []

    def stopped_once(*arguments):
        epochs.append(arguments[-2])
        run_epoch(*arguments)
        if len(epochs) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_run_epoch", stopped_once)
    return epochs


def test_an_interrupted_training_ends_as_an_unbroken_one_does(train, table, tools, tmp_path, epochs):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, 5, inputs="both")
    resumed = train(tmp_path, 4, inputs="both")
    assert epochs == [0, 1, 2, 2, 3]
    unbroken = train(tmp_path / "unbroken", 4, inputs="both")
    torch.testing.assert_close(resumed.networks[0].state_dict(), unbroken.networks[0].state_dict())

    history, dev = resumed.description.members[0].dev_mae, table[table.split == "dev"]
    errors = resumed.predict(speech(dev), **tools)["paper"].wer - examples(dev)[1].capped_wer
    assert np.abs(errors).mean() == pytest.approx(min(history)) and min(history) < 0.7 * history[0]


@pytest.mark.parametrize("other", ["data", "seed", "recipe"])
def test_a_checkpoint_of_another_training_is_not_carried_on_from(train, table, tmp_path, epochs, other):
    with pytest.MonkeyPatch.context() as patch:
        if other == "recipe":
            patch.setattr(families, "RECIPE", "waveform")
        settings = {"data": {"table": table.assign(reference=table.old)}, "seed": {"seed": 1}}
        train(tmp_path, 1, **settings.get(other, {}))
    train(tmp_path, 1)
    train(tmp_path, 1)
    assert epochs == [0, 0]


def test_training_stops_once_dev_has_stalled(train, table, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "PATIENCE_STEPS", 15)  # five epochs of these
    opposed = table.assign(reference=table.old.where(table.split == "dev", "nothing like it"))
    history = train(tmp_path, 50, table=opposed).description.members[0].dev_mae
    assert len(history) == np.argmin(history) + 1 + 5 < 50


def test_hypotheses_that_are_all_empty_or_very_long_can_be_trained_on(train, table, tmp_path):
    for odd in (table.assign(old="", new=""), table.assign(old=["bad " * 400, *table.old[1:]])):
        assert np.isfinite(train(tmp_path, 1, table=odd).description.members[0].dev_mae).all()


def filled(network):
    """Weights that depend only on their names and shapes."""
    tensors = network.state_dict()
    for name, tensor in tensors.items():
        if tensor.ndim > 1 or name.endswith("bias"):
            random = np.random.default_rng(zlib.crc32(name.encode()))
            values = (random.random(tensor.shape, np.float32) - 0.5) * (24 / tensor[0].numel()) ** 0.5
            tensors[name] = torch.from_numpy(values / (1 if tensor.ndim > 1 else 50))
    tensors["text.embedding.weight"][0] = 0  # padding
    return tensors


@pytest.mark.parametrize("version", [1, 2])
def test_a_saved_waveform_network_gives_the_answers_that_it_gave(
    table, tools, tmp_path, monkeypatch, version
):
    """The figures are from the code that wrote formats 1 and 2."""
    monkeypatch.setattr(training, "fastest_precision", lambda: "float32")
    words, path = sorted(generated_speech.WORDS), tmp_path / "paper.json"
    tensors = filled(WaveformNetwork("both", Vocabulary(words), WER_VALUES, [2]))
    description = {
        "inputs": "both",
        "normalizer": "basic",
        "trained_models": generated_speech.MODELS,
        "wer_values": WER_VALUES,
        "classes": {"channel": ["phone", "studio"]},
        "members": [{"name": "paper+channel", "tasks": ["channel"], "dev_mae": [0.3]}],
        "vocabulary": words,
        "splits": {},
    }
    storage.save(path, description, {f"0.{name}": tensor for name, tensor in tensors.items()})
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": version}))
    estimates = Family.load(tmp_path, "paper").predict(speech(table[19:21]), **tools)["paper+channel"]
    np.testing.assert_allclose(estimates.wer, [[0.729592, 0.723472], [0.72554, 0.72554]], atol=1e-5)
    assert estimates.tags == {"channel": [["phone", "phone"], ["phone", "phone"]]}


def test_pretrained_word_vectors_are_the_start(train, tmp_path):
    (path := tmp_path / "vectors.txt").write_text("1 100\nUnheard" + " 0.5" * 100 + "\n")
    family = train(tmp_path, 1, word_vectors=path)
    row = Vocabulary(family.description.vocabulary).words["unheard"]
    assert (family.networks[0].text.embedding.weight[row] == 0.5).all()
    path.write_text("word 0.1 0.2\n")
    with pytest.raises(InputError, match="line 1: 'word' has 2 numbers"):
        read_word_vectors(path)


def test_a_probe_finds_what_a_layer_holds_and_nothing_else():
    random = np.random.default_rng(0)
    labels, splits = random.choice(["a", "b"], 900, p=[0.8, 0.2]), np.repeat(["train", "dev", "test"], 300)
    noise = random.normal(size=(900, 4)).astype(np.float32)

    def accuracy(layer):
        counts = Counter(
            {key[1:]: n for key, n in probes.probe(layer, "t", labels, splits).items() if "test" in key}
        )
        assert counts["a", "a"] + counts["a", "b"] == counts["b", "a"] + counts["b", "b"]
        return (counts["a", "a"] + counts["b", "b"]) / counts.total()

    assert accuracy(noise + np.float32(3) * (labels == "b")[:, None]) > 0.95
    assert accuracy(noise) == pytest.approx(0.5, abs=0.12)
