"""The tables, which every feature may import."""
