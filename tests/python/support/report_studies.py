"""A generated study that has all that a report can show, under hostile names; and a report's data."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import soundfile

from factories import write_study

OLD, NEW = "old</script><script>window.hacked=1</script>", "new {{ 7*7 }} <b>&amp;"
WEAK = "<img src=x onerror=window.hacked=1>"
ACCENTS = [WEAK, "<a href='https://example.invalid'>a</a>", "'+datum.x+' $1 $x^2$ <!--"]
ACCENT = "accent<br>"
WORDS = [f"zebra{letter}" for letter in "abcdefghijklmnop"]
N, RATE = 360, 8000


def pitch_of(number):
    """Each utterance is a quarter of a second of its own tone, in one long recording."""
    return 400 + 8 * number


def recognised(folder):
    """`OLD` is weak on the accent `WEAK`, and `NEW` less so on another. Half of the audio is absent."""
    folder = folder / "Jo Private"
    folder.mkdir(parents=True, exist_ok=True)
    random, number = np.random.default_rng(0), np.arange(N)
    speaker = number % 36
    said = random.choice(WORDS, (N, 6))

    def heard(error_rates):
        words = np.where(random.random(said.shape) < error_rates[:, None], "<i>okapi</i>", said)
        return [" ".join(row) for row in words]

    tones = np.sin(2 * np.pi * pitch_of(number)[:, None] * np.arange(RATE // 4) / RATE)
    soundfile.write(folder / "long.wav", 0.5 * tones.ravel(), RATE)
    table = pd.DataFrame(
        {
            "id": [f"{folder}/clips/take{n}.wav" for n in number],
            "speaker": [f"Quill{n}" for n in speaker],
            "nickname": [f"Nick{n}" for n in speaker],
            ACCENT: np.array(ACCENTS)[speaker % 3],
            "source": random.choice([f"{folder}/calls", "C:\\Users\\Jo Private\\studio"], N),
            "reference": [" ".join(row) for row in said],
            "old": heard(np.where(speaker % 3 == 0, 0.6, 0.1)),
            "new": heard(np.where(speaker % 3 == 1, 0.3, 0.05)),
            "audio": np.where(number % 2, "long.wav", "absent.wav"),
            "start": number / 4,
            "end": (number + 1) / 4,
        }
    )
    roles = {role: role for role in ("id", "speaker", "reference", "audio", "start", "end")}
    return write_study(
        folder,
        table,
        utterances={"path": "utterances.csv", **roles},
        models={OLD: {"hypothesis": "old"}, NEW: {"hypothesis": "new"}},
        metrics=["wer", "estimated_wer"],
        normalizer="none",
        attributes=[ACCENT, "source", "speaker", "nickname"],
        min_support=0.025,
    )


def recognised_db(shared_db):
    """With generated rows in place of a trained estimator's."""

    def plant(connection, job, family):
        table = pd.read_csv(job.study.utterances.path).rename(columns={ACCENT: "accent"})
        outputs = [table.assign(model=OLD, text=table.old), table.assign(model=NEW, text=table.new)]
        connection.register("outputs", pd.concat(outputs))
        connection.execute("""
            insert into estimator.estimates by name
            select 'default' as estimator, model, id as utterance_id, 'test' as split, 6 as expected_words,
                len(string_split(text, 'okapi')) - 0.7 as expected_errors,
                expected_errors / 6 as estimated_wer, md5(text) as hypothesis_md5
            from outputs;

            create temp view labelled as
            unpivot (select model, id, start, accent, speaker from outputs) on accent, speaker
            into name task value class;

            insert into estimator.confusions
            select 'default', 'speech', 8, model, task, 'test', class, class, count(*)
            from labelled group by all;

            insert into estimator.points
            select 'default', 'speech', model, id, task, class, start, length(class) from labelled;
        """)
        return []

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("misheard_analysis.ingestion.write_estimates", plant)
        return shared_db("recognised", recognised)


def data_in(file):
    """What the report's scripts are given."""

    def unpacked(found):
        if "$pieces" in found:
            return [", ".join(found["$pieces"][piece] for piece in text) for text in found["$texts"]]
        if "$keys" not in found:
            return found
        return [dict(zip(found["$keys"], row, strict=True)) for row in found["$rows"]]

    text = re.search(r'id="report-data">(.*?)</script>', file.read_text(encoding="utf-8"), re.DOTALL)[1]
    return json.loads(text, object_hook=unpacked)


LONG = "a-fine-tuned-checkpoint-with-a-name-that-differs-only-at-its-end-"


def vendors(folder, **more):
    """`good` fails the accent north, `twin` has one more error, and `poor` is worse but for north."""
    random, number = np.random.default_rng(0), np.arange(600)
    speaker = number % 60
    accent = np.select([speaker < 15, speaker < 17, speaker < 18], ["north", "isles", "unknown"], "northern")
    said = [random.choice(WORDS, 2 + n // 100) for n in number]

    def heard(rates):
        return [
            " ".join(np.where(random.random(len(words)) < rate, "okapi", words))
            for words, rate in zip(said, rates, strict=True)
        ]

    table = pd.DataFrame({"id": number, "speaker": speaker, "accent": accent})
    table["reference"] = [" ".join(words) for words in said]
    table["poor"] = heard(np.where(accent == "north", 0.02, 0.5))
    table["good"] = heard(np.where(accent == "north", 0.4, 0.05))
    table["twin"] = table.good.mask(number == 0, table.good + " okapi")
    table.loc[20:31, "poor"] = "okapi " * 40
    table.loc[599, ["poor", "good", "twin"]] = table.reference[599].replace(said[599][0], "quagga", 1)
    return write_study(
        folder,
        table,
        utterances={"path": "utterances.csv", "id": "id", "speaker": "speaker", "reference": "reference"},
        models={LONG + name: {"hypothesis": name} for name in ("poor", "twin", "good")},
        attributes=["accent", "n_words"],
        watch=["accent=northern"],
        min_support=0.05,
        **more,
    )


def released(folder):
    return vendors(folder, releases=[LONG + name for name in ("good", "twin", "poor")])


def vendors_db(shared_db):
    return shared_db("vendors", vendors)
