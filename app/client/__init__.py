"""The participants' client. It knows the portal only through its REST API."""
