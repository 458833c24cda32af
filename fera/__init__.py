"""The participants' client."""
