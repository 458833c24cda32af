"""The organisers' overview: totals and open tasks."""
