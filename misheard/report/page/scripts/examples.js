// A finding's utterances: what was said, what was heard, and a player.

function examplesOf(asked, finding) {
  if (!report.with_utterances || finding.examples?.length === 0) return null;
  const isHarm = direction(finding.difference, asked.metric) === "worse";
  const heading = asked.isPair ? `Where it got ${isHarm ? "worse" : "better"}` : "Its worst utterances";
  if (!finding.examples) return finding.speakers && leftOut("this finding's utterances");
  const hasErrors = finding.examples.some(({ outputs }) =>
    outputs.some(({ diff }) => diff.some(([, missed, instead]) => missed || instead)),
  );
  const key = hasErrors && element("span.key", element("del", "said, but missed"), " ", element("ins", "heard, but not said"));
  return element("div.examples", element("h4", heading, key), finding.examples.map(example));
}

function example({ utterance_id, speaker, reference, label, outputs, clip }) {
  const line = (name, words, score) =>
    element("div.line", element("span.who", name), element("span.words", words), element("span.score", score));
  return element(
    "div.example",
    reference ? line("Said", reference) : null,
    label ? line("Label", label) : null,
    outputs.map(({ model, diff, score, is_transcript }) => {
      if (diff.length) return line(model, diff.flatMap(run), score);
      return is_transcript ? line(model, element("i", "nothing"), score) : line(model, element("i", score));
    }),
    element(
      "div.source",
      clip === null ? null : player(report.clips[clip], utterance_id),
      element("span", utterance_id, speaker ? ` · ${speaker}` : null),
    ),
  );
}

function run([right, missed, instead]) {
  return [right, missed && element("del", missed), instead && element("ins", instead)]
    .filter(Boolean)
    .flatMap((part) => [part, " "]);
}

function player({ mp3, is_cut }, name) {
  const audio = Object.assign(element("audio"), { controls: true, src: `data:audio/mpeg;base64,${mp3}` });
  audio.ariaLabel = `Audio of ${name}`;
  audio.onplay = () => document.querySelectorAll("audio").forEach((other) => other !== audio && other.pause());
  return [audio, is_cut && element("small", `first ${report.clip_seconds} s`)];
}
