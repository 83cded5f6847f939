# The standard game without turning: every stone lies as it is listed.
rotation: none
