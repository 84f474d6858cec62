"""The attributes of a reference's content, and what `yes` means for each."""

CONTENT_ATTRIBUTES = {
    "rare_words": "a word rarer than one in a million",
    "numbers": "a number, in digits or words",
    "fillers": "a filler such as um",
    "repetitions": "a word said twice running, or cut off",
    "mixed_script": "words of two scripts",
}
