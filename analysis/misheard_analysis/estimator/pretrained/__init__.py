"""The pre-trained models that the default estimator consults. Their outputs are cached."""
