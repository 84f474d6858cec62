"""The networks, multi-task heads and probes of Elloumi et al. (2018)."""

from collections import Counter

import numpy as np
import pytest
import torch

import generated_speech
from generated_speech import examples, speech
from misheard_analysis.estimator import probes
from misheard_analysis.estimator.paper import training
from misheard_analysis.estimator.paper.family import Family, Settings
from misheard_analysis.estimator.paper.inputs import Inputs, read_word_vectors, word_numbers
from misheard_analysis.estimator.paper.network import Network, Output
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers

WER_VALUES = Settings().wer_values
TABLE_4 = {"A1": 1280, "A2": 256, "A3": 128, "B1": 512, "B2": 512, "B3": 256, "B4": 128, "C1": 256, "C2": 128}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return generated_speech.corpus(tmp_path_factory.mktemp("audio"))


@pytest.fixture
def tools(tmp_path):
    with Cache(tmp_path) as cache:
        yield {"cache": cache, "workers": Workers()}


@pytest.fixture
def train(table, tools):
    def trained(folder, epochs, tasks=(), table=table, **settings):
        chosen = Settings("text", epochs, **settings)
        return Family.train(
            *examples(table, tasks), normalizer="basic", settings=chosen, folder=folder, **tools
        )

    return trained


def test_the_layers_have_the_papers_sizes(table):
    inputs = Inputs.read(speech(table[:2]), "basic", with_signal=True)
    network = Network("both", 10, WER_VALUES, [6, 2]).eval()
    words, signal = inputs.batch(np.arange(2), {})
    output = network(words, signal)
    assert signal.shape == (2, 48_000)
    assert {name: layer.shape[2] for name, layer in output.layers.items()} == TABLE_4
    assert [logits.shape[2] for logits in output.task_logits] == [6, 2]
    assert sum(isinstance(layer, torch.nn.Conv2d) for layer in network.signal.modules()) == 17
    shares = network.wer(output.layers["C2"]).softmax(2)
    torch.testing.assert_close(output.wer, shares @ torch.tensor([0, 0.25, 0.5, 0.75, 1, 1.5]))
    assert set(Network("signal", 10, WER_VALUES, [])(words, signal).layers) == set(TABLE_4) - {
        "A1",
        "A2",
        "A3",
    }


def test_the_text_branch_is_a_convolution_with_max_pooling():
    branch, words = Network("text", 10, WER_VALUES, []).text, torch.tensor([[4, 2, 9, 3, 0, 0]])
    embedded, expected = branch.embedding(words[:, :4]).transpose(1, 2), []
    for layer in branch.filters:
        kernel = layer.weight.unflatten(1, (-1, 100)).transpose(1, 2)
        expected.append(torch.conv1d(embedded, kernel, layer.bias, padding="same").relu().amax(2))
    torch.testing.assert_close(branch(words)["A1"], torch.cat(expected, 1))


def test_the_loss_weighs_tasks_at_three_tenths_and_skips_unlabelled_rows():
    logits = torch.tensor([[[0.0, 0.0]], [[9.0, -9.0]]])
    output, wer = Output(torch.tensor([[0.5], [0.2]]), [logits], {}), torch.tensor([[0.4], [0.5]])
    assert training.loss_of(output, wer, [torch.tensor([1, -1])]) == pytest.approx(20 + 0.3 * np.log(2))
    assert training.loss_of(output, wer, [torch.tensor([-1, -1])]) == pytest.approx(20)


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


def test_an_interrupted_training_ends_as_an_unbroken_one_does(train, table, tools, tmp_path, monkeypatch):
    unbroken, run_epoch, epochs = train(tmp_path / "unbroken", 6), training._run_epoch, []

    def stopped_once(network, optimizer, lesson, epoch, title):
        epochs.append(epoch)
        run_epoch(network, optimizer, lesson, epoch, title)
        if len(epochs) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_run_epoch", stopped_once)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, 6)
    resumed = train(tmp_path, 6)
    assert epochs == [0, 1, 2, 2, 3, 4, 5]
    torch.testing.assert_close(resumed.networks[0].state_dict(), unbroken.networks[0].state_dict())

    history, dev = resumed.description.members[0].dev_mae, table[table.split == "dev"]
    errors = resumed.predict(speech(dev), **tools)["paper-text"].wer - examples(dev)[1].capped_wer
    assert np.abs(errors).mean() == pytest.approx(min(history)) and min(history) < 0.7 * history[0]

    epochs.clear()
    train(tmp_path, 1, table=table.assign(reference=table.old))
    assert epochs == [0]  # a checkpoint of other data is not carried on from


def test_pretrained_word_vectors_are_the_start(train, tmp_path):
    (path := tmp_path / "vectors.txt").write_text("1 100\nUnheard" + " 0.5" * 100 + "\n")
    family = train(tmp_path, 1, word_vectors=path)
    row = word_numbers(family.description.vocabulary)["unheard"]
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
