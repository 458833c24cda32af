"""Pages for visitors and participants."""
