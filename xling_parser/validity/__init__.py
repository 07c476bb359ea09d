"""The rules of UD syntax: finding where a tree breaks them, and decoding trees that keep them."""
