"""What zsh makes of a word, where that differs from bash. See `man zshexpn`."""
