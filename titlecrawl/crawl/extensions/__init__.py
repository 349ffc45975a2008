"""Extensions: shutdown, progress, feed export and logging."""
