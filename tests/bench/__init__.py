"""Times hbsh beside the stock tools, in one run, on clusters with stock settings."""
