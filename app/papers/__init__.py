"""The papers that describe participants' methods."""
