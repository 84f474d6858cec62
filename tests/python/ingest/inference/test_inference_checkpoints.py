"""Finding, loading, refusing and caching models."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

import tiny_models
from loopback_cluster import LoopbackCluster
from misheard_ingest.audio.cached import cached_map
from misheard_ingest.errors import InputError
from misheard_ingest.inference import infer, predictors
from misheard_ingest.inference.checkpoint import resolve
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers
from tiny_models import clip_of, sound

CLIPS = [clip_of(sound(0.5, seed)) for seed in range(40)]
COMMIT = "c0ffee" + "0" * 34


@pytest.fixture
def model(tmp_path):
    return Path(tiny_models.ctc(tmp_path / "model"))


@pytest.fixture
def run(tmp_path):
    with Cache(tmp_path / "cache") as cache:
        yield lambda hub, clips=CLIPS[:2], **options: infer(str(hub), clips, cache, Workers(), **options)


@pytest.fixture
def hub(model, tmp_path, monkeypatch):
    """A stand-in for the Hub that holds `model` as team/model. Yields the requests it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(f"{self.path} {self.headers['user-agent']}")
            status, error, body = self.answer(self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("X-Error-Code", error)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def answer(self, path):
            if "/team/model" not in path:
                return 404, "RepoNotFound", b""
            if "/no-such-tag" in path:
                return 404, "RevisionNotFound", b""
            if "/resolve/" in path:
                return 200, "", (model / path.rpartition("/")[2]).read_bytes()
            files = [
                {"type": "file", "path": file.name, "rfilename": file.name, "size": file.stat().st_size}
                | {"oid": hashlib.sha1(file.read_bytes()).hexdigest()}
                for file in model.iterdir()
            ]
            listing = files if "/tree/" in path else {"id": "team/model", "sha": COMMIT, "siblings": files}
            return 200, "", json.dumps(listing).encode()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        point_hub_at(server.server_port, monkeypatch)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "downloads"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        predictors._last_model.cache_clear()
        yield requests
        server.shutdown()


def point_hub_at(port, monkeypatch):
    endpoint = f"http://127.0.0.1:{port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)


def edit_config(model, **changes):
    tiny_models.edit(model, "config.json", **changes)


def as_pickle(model, **extras):
    torch.save(load_file(model / "model.safetensors") | extras, model / "pytorch_model.bin")
    (model / "model.safetensors").unlink()


def test_a_hub_model_is_pinned_and_fetched_quietly_without_code_or_telemetry(model, hub, run, capfd):
    (model / "modeling.py").write_text("raise SystemExit")
    (model / "pytorch_model.bin").write_text("not needed beside safetensors")
    (model / "model.fp32-00001-of-00002.safetensors").write_text("a copy")
    capfd.readouterr()
    result = run("team/model")
    assert (result.task, result.revision, result.table) == ("asr", COMMIT, run(model).table)
    assert capfd.readouterr() == ("", "")
    assert any("model.safetensors" in request for request in hub)
    assert not [
        request for request in hub for word in (".py", ".bin", "fp32", "torch/", "telem") if word in request
    ]


def test_a_timeout_of_years_does_not_put_the_hub_out_of_reach(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 2_000_000_000)
    assert resolve("team/model", None).revision == COMMIT


def test_a_hub_model_with_only_pickled_weights_runs(model, hub, run):
    expected = run(model).table
    as_pickle(model)
    assert run("team/model").table == expected


def test_a_downloaded_model_runs_with_the_hub_out_of_reach(model, hub, run, monkeypatch):
    run("team/model")
    predictors._last_model.cache_clear()
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # the client's retries
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        point_hub_at(refusing.getsockname()[1], monkeypatch)
        assert run("team/model", CLIPS[:4]).table == run(model, CLIPS[:4]).table
        with pytest.raises(InputError, match="team/other could not be downloaded: the Hub is out of reach"):
            run("team/other")


@pytest.mark.parametrize(
    ("name", "revision", "message"),
    [
        ("team/modle", None, "no model 'team/modle'"),
        ("team/model", "no-such-tag", "no such `revision`"),
        ("../my models/best", None, "neither a folder nor a model name"),
    ],
)
def test_a_wrong_name_is_refused(hub, run, name, revision, message):
    with pytest.raises(InputError, match=message):
        run(name, revision=revision)


def without_head(model):
    weights = load_file(model / "model.safetensors")
    save_file(
        {key: value for key, value in weights.items() if "lm_head" not in key}, model / "model.safetensors"
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no readable config.json"),
        (lambda model: (model / "config.json").write_text("[1"), "no readable config.json"),
        (lambda model: edit_config(model, architectures=["GPT2LMHeadModel"]), "'GPT2LMHeadModel', which"),
        (lambda model: edit_config(model, quantization_config={"bits": 4}), "is quantized"),
        (lambda model: (model / "model.safetensors").unlink(), "cannot be loaded"),
        (lambda model: (model / "model.safetensors").write_bytes(b"cut short"), "cannot be loaded"),
        (lambda model: (model / "preprocessor_config.json").unlink(), "saved with its processor"),
        (lambda model: (model / "vocab.json").unlink(), "its processor"),
        (without_head, "lacks the weights 'lm_head.bias', 'lm_head.weight'"),
    ],
)
def test_an_unusable_model_gets_a_short_message(model, run, damage, message):
    damage(model)
    with pytest.raises(InputError, match=message) as refusal:
        run(model)
    assert len(str(refusal.value).replace(str(model), "")) < 330


def test_only_the_adapter_that_is_needed_is_fetched(model, hub, run):
    tiny_models.mms(model)
    assert run("team/model", language="de").table == run(model, language="de").table
    assert {code for code in ("deu", "eng") if any(f"adapter.{code}" in each for each in hub)} == {"deu"}


@pytest.mark.parametrize(("build", "is_served"), [(tiny_models.ctc, True), (tiny_models.whisper, False)])
def test_version_1_transcripts_are_served_only_where_they_still_hold(run, tmp_path, build, is_served):
    folder = build(tmp_path / "model")
    settings = {
        "version": 1,
        "revision": resolve(folder, None).revision,
        "language": None,
        "precision": "float32",
    }
    with Cache(tmp_path / "cache") as cache:
        options = {"kind": "inference", "settings": settings, "cache": cache, "workers": Workers()}
        cached_map(lambda _: [{"hypothesis": "from before"}], CLIPS[:1], **options)
    assert (run(folder, CLIPS[:1]).table["hypothesis"][0].as_py() == "from before") == is_served


def test_whisper_without_its_tokenizer_is_refused(run, tmp_path):
    model = Path(tiny_models.whisper(tmp_path / "whisper"))
    for file in model.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InputError, match="its processor"):
        run(model)


def test_a_models_own_code_is_never_run(model, run, tmp_path):
    (model / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModelForCTC": "custom.Model"}
    edit_config(model, model_type="custom", auto_map=classes)
    with pytest.raises(InputError, match="code of its own"):
        run(model)
    assert not (tmp_path / "ran").exists()


def test_an_attention_kernel_named_by_the_config_is_ignored(model, hub, run):
    expected = run(model).table
    edit_config(model, attn_implementation="team/kernel", _attn_implementation="team/kernel")
    assert run(model).table == expected
    assert not hub


def test_code_in_pickled_weights_is_never_run(model, run, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    as_pickle(model, extra=MakesAFolder())
    with pytest.raises(InputError, match="hold code"):
        run(model)
    assert not (tmp_path / "ran").exists()


def test_a_missing_extra_says_how_to_install_it(model, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[models\]"'):
        run(model)


def test_only_new_clips_weights_or_settings_cost_work(model, run, monkeypatch, tmp_path):
    batches, predict = [], predictors.predict
    monkeypatch.setattr(
        predictors, "predict", lambda *given: batches.append(len(given[-1])) or predict(*given)
    )
    first = run(model, CLIPS[:3])
    assert run(shutil.copytree(model, tmp_path / "moved"), CLIPS[:3], language="en") == first
    run(model, CLIPS[:5])
    run(model, CLIPS[:1], precision="bfloat16")
    tiny_models.ctc(model, seed=1)
    retrained = run(model, CLIPS[:3])
    assert batches == [3, 2, 1, 3]
    assert retrained.revision != first.revision
    assert retrained.table != first.table


def test_a_cached_run_imports_no_torch(model, run, tmp_path):
    expected = run(model, CLIPS[:1]).table["hypothesis"][0].as_py()
    script = """
import pathlib, sys
from misheard_ingest.runtime import cache
from misheard_ingest import inference, workers
from misheard_ingest.audio.clips import Clip
clips = [Clip(data=sys.stdin.buffer.read())]
result = inference.infer(sys.argv[1], clips, cache.Cache(pathlib.Path(sys.argv[2])), workers.Workers())
print(result.table["hypothesis"][0], {"torch", "transformers"} & set(sys.modules))
"""
    command = [sys.executable, "-c", script, model, tmp_path / "cache"]
    assert subprocess.check_output(command, input=CLIPS[0].data).decode().strip() == f"{expected} set()"


def test_a_cluster_gives_the_same_table_and_the_same_refusals(model, run, tmp_path):
    with LoopbackCluster() as cluster, Cache(tmp_path / "other") as cache:
        cluster.add_workers(1)
        with Workers(cluster.address) as workers:
            remote, local = infer(str(model), CLIPS, cache, workers).table, run(model, CLIPS).table
            assert remote["hypothesis"] == local["hypothesis"]
            without_head(model)
            with pytest.raises(InputError, match="lacks the weights"):
                infer(str(model), CLIPS, cache, workers)
