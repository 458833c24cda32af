"""Scores FERA submissions: files in, result out."""
