"""Intervals and paired tests. They only add up per-video sums, so they serve every metric.

They assume that clusters are independent. A cluster is a person if there are enough people, and
otherwise a video. It is never a frame, because the frames of one video are nearly copies.
"""
