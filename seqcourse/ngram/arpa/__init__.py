"""ARPA files: the text form of a back-off table that other toolkits read and write.

A line holds log₁₀ P(w | h), the n-gram, and log₁₀ γ of the n-gram as a context.
"""

from seqcourse.ngram.arpa.reading import read_arpa
from seqcourse.ngram.arpa.writing import write_arpa

__all__ = ["read_arpa", "write_arpa"]
