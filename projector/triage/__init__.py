"""Events to a bundle: what is kept, how it is shortened and how repeats fold."""
