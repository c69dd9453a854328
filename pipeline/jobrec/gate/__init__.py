"""The checks between scoring and publishing. Each returns its findings as sentences for the operator."""
