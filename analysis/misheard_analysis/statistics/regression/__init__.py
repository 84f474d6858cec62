"""Each item's gap among otherwise like utterances, and its partly pooled value. See docs/gaps.md."""
