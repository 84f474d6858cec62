"""How sure one can be of each divergence and gain. docs/findings.md describes the method."""
