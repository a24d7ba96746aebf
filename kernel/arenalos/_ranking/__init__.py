"""What ranking moves shares between the games: weights, sight, scores and results."""
