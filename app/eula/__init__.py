"""The licence that participants sign, and the gate it opens."""
