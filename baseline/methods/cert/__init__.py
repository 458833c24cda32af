"""The CERT method: Gabor action units, their dynamics (EDVA) and logistic regression."""
