"""Three ways from text to columns. `plain` reads everything, and the others must agree with it.

The two fast ways give None for any text that is not made of faultless rows only.
"""
