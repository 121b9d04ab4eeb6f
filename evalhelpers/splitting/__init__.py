"""Which rows train and which are held out: the split, its parts, the seal, and folds."""
