"""Finding machines' secrets by their form, and masking them."""
