"""`why` and `log`: sessions joined to git's history."""
