"""Corrected test labels: previewing them, putting them in force and setting them aside."""
