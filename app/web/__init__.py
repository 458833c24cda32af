"""Pages and REST API. They parse a request, call a use case and render its answer."""
