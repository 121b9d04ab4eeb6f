"""Whatever users pass becomes checked arrays, here and only here."""
