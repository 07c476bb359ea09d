"""Teaching a trained model a new language, from whatever its user has."""
