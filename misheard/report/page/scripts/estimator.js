// The estimator's charts, each with a choice of what it shows.

function showEstimator() {
  for (const [kind, figures] of Object.entries(report.estimator)) {
    const article = byId(kind);
    if (!article) continue;
    const [figure, duration] = [article.querySelector(".figure"), article.querySelector(".duration")];
    const titles = figures.map(({ title }) => title);
    const redraw = () => {
      const { rows, parameters } = figures[figure.value];
      if (duration) fillSelect(duration, durationOptions(rows), address().get("duration"));
      const shown = duration?.value ? rows.filter((row) => String(row.duration_from) === duration.value) : rows;
      draw(article.querySelector(".chart"), kind, shown, parameters);
    };
    const { n_choices } = figures[0];
    article.querySelector(".bound").textContent =
      figures.length < n_choices ? `This file holds ${figures.length} of ${count(n_choices)} such charts.` : "";
    fillSelect(figure, titles.map((title, place) => [place, title]), recalled(kind, titles));
    article.hidden = false;
    article.onchange = () => {
      remember({ [kind]: titles[figure.value], ...(duration && { duration: duration.value || null }) });
      redraw();
    };
    redraw();
  }
}

function durationOptions(rows) {
  const starts = [...new Set(rows.map((row) => row.duration_from))].filter((start) => start !== null);
  return [["", "any"], ...starts.sort((a, b) => a - b).map((start) => [start, `${start} to ${start + 1} s`])];
}
