"""Baseline methods: videos in, prediction files out."""
