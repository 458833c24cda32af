"""Intervals and paired tests. They only add up per-video sums, so they serve every metric.

They take clusters to be independent: people where there are enough of them, and otherwise videos.
Frames never are, because those of one video are nearly copies.
"""
