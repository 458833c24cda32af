"""Mail: queued with the change it tells of, and delivered in the background."""
