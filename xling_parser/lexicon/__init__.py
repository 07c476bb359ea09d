"""Words to language-neutral vectors: aligned `.vec` files, a subword table, a frozen transformer."""
