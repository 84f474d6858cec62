"""What goes wrong in the words: kinds of error, missed and invented phrases, and suspect references."""
