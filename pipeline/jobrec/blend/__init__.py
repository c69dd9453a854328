"""Orders the candidates of all signals with LambdaRank, and gives each row its reason."""
