# The standard game as the printed pieces allow it: the figure that marks a stone's owner clicks in
# only forward or back, so a stone lies at 0° or 180°.
rotation: half
