// Kinds of error, the words behind them, and the references that may be wrong.

const share = (fraction) => (fraction > 0 && fraction < 0.001 ? "under 0.1%" : formatted(fraction, ".1%"));

function showErrors(asked) {
  const own = report.errors[asked.place.model];
  byId("errors").hidden = document.querySelector("nav [href='#errors']").hidden = !own.kinds.length;
  const old = asked.isPair && !areApart(asked.place) ? report.errors[asked.place.old] : null;
  byId("error-kinds").replaceChildren(old ? kindsOfPair(old.kinds, own.kinds) : kindsOfModel(own.kinds));
  byId("error-words").parentElement.hidden = !own.phrases.length;
  const rows = own.phrases.map(({ phrase, kind, confused_with, n_errors, error_share }) => [
    element("span", `“${phrase}”`, confused_with && element("small", `mostly ${kind === "missed" ? "as" : "for"} “${confused_with}”`)),
    kind,
    count(n_errors),
    share(error_share),
  ]);
  byId("error-words").replaceChildren(
    table([["Words", "text"], [asked.isPair ? "The new model" : "The model", "text"], ["Errors"], ["Share"]], rows),
    element("p.note", rows.length < own.n_phrases && `${rows.length} of ${count(own.n_phrases)}. The mart word_findings has them all.`),
  );
}

const kindName = ({ name, meaning }) => element("span", capitalised(name), meaning && element("small", meaning));

function kindsOfModel(kinds) {
  const rows = kinds.map((kind) => [kindName(kind), count(kind.n_utterances), count(kind.n_errors), share(kind.error_share)]);
  return table([["Kind", "text"], ["Utterances"], ["Errors"], ["Share"]], rows);
}

function kindsOfPair(before, after) {
  const errors = (kinds, name) => count(kinds.find((kind) => kind.name === name)?.n_errors ?? 0);
  const all = new Map([...after, ...before].map((kind) => [kind.name, kind]));
  const rows = [...all].map(([name, kind]) => [kindName(kind), errors(before, name), errors(after, name)]);
  return table([["Kind", "text"], ["Errors, old"], ["Errors, new"]], rows);
}

function showSuspects() {
  const { n, rows } = report.suspects;
  byId("suspects").hidden = !n;
  byId("suspects-count").textContent = `${counted(n, "reference")} may be wrong`;
  byId("suspect-list").replaceChildren(
    ...rows.map(({ utterance_id, n_agreeing, diff }) =>
      element("li", diff.flatMap(run), element("small", `${utterance_id} · ${counted(n_agreeing, "model")} wrote this`)),
    ),
  );
}
