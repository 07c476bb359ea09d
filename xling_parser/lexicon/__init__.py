"""Words as numbers: aligned `.vec` files, a subword table, a transformer, n-grams and statistics."""
