"""Intervals and paired tests. They only add up per-video sums, so they serve every metric."""
